<?php
// What an administrator does to connect essaygrade, with the plugin or by hand.

namespace actions;

/** Validates and unpacks it, as "Install plugins" does. */
function unpack_plugin(string $zip): void {
    $plugin = (object) ['component' => 'local_essaygrade', 'zipfilepath' => $zip];
    if (!\core_plugin_manager::instance()->install_plugins([$plugin], true, false)) {
        throw new \coding_exception('Moodle refused the plugin');
    }
}

function has_privacy_provider(): bool {
    return (new \core_privacy\manager())->component_is_compliant('local_essaygrade');
}

/** Returns the token of an account that is neither an administrator nor enrolled. */
function service(array $functions, array $capabilities): string {
    global $DB;
    set_config('enablewebservices', 1);
    \core\plugininfo\webservice::enable_plugin('rest', 1);
    $system = \context_system::instance();
    $name = 'by-hand-' . bin2hex(random_bytes(3));
    $account = make()->create_user(['username' => $name, 'email' => "$name@example.com"]);
    $role = create_role($name, $name, '');
    set_role_contextlevels($role, [CONTEXT_SYSTEM]);
    foreach ($capabilities as $capability) {
        assign_capability($capability, CAP_ALLOW, $role, $system->id);
    }
    role_assign($role, $account->id, $system->id);

    $manager = new \webservice();
    $id = $manager->add_external_service((object) [
        'name' => $name, 'shortname' => $name, 'enabled' => 1, 'restrictedusers' => 1,
        'downloadfiles' => 1, 'uploadfiles' => 0,
    ]);
    foreach ($functions as $function) {
        if ($DB->record_exists('external_functions', ['name' => $function])) {
            $manager->add_external_function_to_service($function, $id);
        }
    }
    $manager->add_ws_authorised_user((object) ['externalserviceid' => $id, 'userid' => $account->id]);
    return \core_external\util::generate_token(
        EXTERNAL_TOKEN_PERMANENT, $manager->get_external_service_by_id($id), $account->id, $system);
}

/** In the role of the account that the token belongs to. */
function set_capability(string $token, string $capability, bool $allowed): void {
    global $DB;
    $account = $DB->get_field('external_tokens', 'userid', ['token' => $token], MUST_EXIST);
    $role = $DB->get_field('role_assignments', 'roleid', ['userid' => $account], MUST_EXIST);
    assign_capability($capability, $allowed ? CAP_ALLOW : CAP_INHERIT, $role, \context_system::instance()->id, true);
}

function turn_roster_off(string $client): void {
    global $DB;
    $type = $DB->get_field('lti_types', 'id', ['clientid' => $client], MUST_EXIST);
    lti_update_config((object) ['typeid' => $type, 'name' => 'ltiservice_memberships', 'value' => 0]);
}

/** So that a test starts on a Moodle that has never heard of its site. */
function forget_tools(): void {
    global $DB;
    foreach ($DB->get_fieldset_select('lti_types', 'id', '1 = 1') as $id) {
        $DB->delete_records('lti_types', ['id' => $id]);
        $DB->delete_records('lti_types_config', ['typeid' => $id]);
    }
}

function activate_tool(string $client): void {
    global $DB;
    lti_set_state_for_type($DB->get_field('lti_types', 'id', ['clientid' => $client], MUST_EXIST), LTI_TOOL_STATE_CONFIGURED);
}

/** Returns the activity's cmid. */
function add_tool(int $course, string $client, string $custom = ''): int {
    global $DB;
    $type = $DB->get_record('lti_types', ['clientid' => $client], '*', MUST_EXIST);
    return make()->create_module('lti', [
        'course' => $course, 'name' => $type->name, 'typeid' => $type->id, 'toolurl' => '',
        // The generator's own key would become the launch's audience.
        'resourcekey' => '', 'password' => '',
        'launchcontainer' => LTI_LAUNCH_CONTAINER_DEFAULT, 'instructorcustomparameters' => $custom,
        // As the form has them at first.
        'grade' => 0, 'instructorchoiceacceptgrades' => 0,
    ])->cmid;
}
