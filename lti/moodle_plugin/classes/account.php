<?php
// This file is part of Moodle - https://moodle.org/
//
// Moodle is free software: you can redistribute it and/or modify
// it under the terms of the GNU General Public License as published by
// the Free Software Foundation, either version 3 of the License, or
// (at your option) any later version.
//
// Moodle is distributed in the hope that it will be useful,
// but WITHOUT ANY WARRANTY; without even the implied warranty of
// MERCHANTABILITY or FITNESS FOR A PARTICULAR PURPOSE.  See the
// GNU General Public License for more details.
//
// You should have received a copy of the GNU General Public License
// along with Moodle.  If not, see <https://www.gnu.org/licenses/>.

namespace local_essaygrade;

use core\context\system;
use core_external\util;
use stdClass;

/**
 * The account that essaygrade calls Moodle with: its user, roles and token.
 *
 * @package    local_essaygrade
 * @copyright  2027 The essaygrade contributors
 * @license    https://www.gnu.org/copyleft/gpl.html GNU GPL v3 or later
 */
class account {
    /** @var string[] What the account may do in a course that has an essaygrade activity. */
    private const COURSE_CAPABILITIES = [
        'gradereport/user:view',
        'local/essaygrade:exchange',
        'mod/assign:grade',
        'mod/assign:manageallocations',
        'mod/assign:releasegrades',
        'mod/assign:reviewgrades',
        'mod/assign:view',
        'mod/quiz:grade',
        'mod/quiz:view',
        'mod/quiz:viewoverrides',
        'mod/quiz:viewreports',
        'moodle/course:enrolreview',
        'moodle/course:ignoreavailabilityrestrictions',
        'moodle/course:managegroups',
        'moodle/course:view',
        'moodle/course:viewhiddenactivities',
        'moodle/course:viewhiddencourses',
        'moodle/course:viewhiddengroups',
        'moodle/course:viewparticipants',
        'moodle/grade:managegradingforms',
        'moodle/grade:viewall',
        'moodle/grade:viewhidden',
        'moodle/role:review',
        'moodle/site:accessallgroups',
        'moodle/user:viewdetails',
    ];

    /**
     * Whether this request is the account's.
     *
     * @return bool
     */
    public static function is_current_user(): bool {
        global $USER;
        return !empty($USER->id) && $USER->id == get_config('local_essaygrade', 'userid');
    }

    /**
     * Makes whatever of the account is missing, and turns on what it needs.
     */
    public static function set_up(): void {
        global $DB;
        set_config('enablewebservices', 1);
        \core\plugininfo\webservice::enable_plugin('rest', 1);
        $userid = self::user();
        $siterole = self::role('siterole', CONTEXT_SYSTEM, ['webservice/rest:use']);
        role_assign($siterole, $userid, system::instance()->id, 'local_essaygrade');
        self::role('courserole', CONTEXT_COURSE, self::COURSE_CAPABILITIES);

        $allowed = ['externalserviceid' => self::service()->id, 'userid' => $userid];
        $DB->set_field('external_services', 'enabled', 1, ['id' => $allowed['externalserviceid']]);
        if (!$DB->record_exists('external_services_users', $allowed)) {
            $DB->insert_record('external_services_users', $allowed + ['timecreated' => time()]);
        }
    }

    /**
     * Makes a token.
     *
     * @return string
     */
    public static function new_token(): string {
        $userid = (int) get_config('local_essaygrade', 'userid');
        return util::generate_token(EXTERNAL_TOKEN_PERMANENT, self::service(), $userid, system::instance(), 0, '', 'essaygrade');
    }

    /**
     * Lists the account's tokens.
     *
     * @return string[]
     */
    public static function tokens(): array {
        global $DB;
        return $DB->get_fieldset_select('external_tokens', 'token', 'userid = ?', [get_config('local_essaygrade', 'userid') ?: 0]);
    }

    /**
     * Deletes tokens.
     *
     * @param string[] $tokens The tokens.
     */
    public static function revoke(array $tokens): void {
        global $DB;
        $DB->delete_records_list('external_tokens', 'token', $tokens);
    }

    /**
     * Deletes the tokens, the roles and the user.
     */
    public static function remove(): void {
        global $DB;
        self::revoke(self::tokens());
        foreach (['siterole', 'courserole'] as $name) {
            if ($roleid = self::stored_id($name, 'role')) {
                delete_role($roleid);
            }
        }
        if ($userid = self::stored_id('userid', 'user', ['deleted' => 0])) {
            delete_user($DB->get_record('user', ['id' => $userid]));
        }
    }

    /**
     * The ID in one of the plugin's settings, if its record is still there.
     *
     * @param string $setting The setting's name.
     * @param string $table The record's table.
     * @param array $conditions What else must hold of the record.
     * @return int The ID, or 0.
     */
    public static function stored_id(string $setting, string $table, array $conditions = []): int {
        global $DB;
        $id = (int) get_config('local_essaygrade', $setting);
        return $id && $DB->record_exists($table, ['id' => $id] + $conditions) ? $id : 0;
    }

    /**
     * The service that db/services.php defines.
     *
     * @return stdClass
     */
    private static function service(): stdClass {
        global $DB;
        return $DB->get_record('external_services', ['shortname' => 'local_essaygrade'], '*', MUST_EXIST);
    }

    /**
     * Finds or makes the user, who has no password and so cannot log in.
     *
     * @return int The user's ID.
     */
    private static function user(): int {
        global $CFG, $DB;
        require_once($CFG->dirroot . '/user/lib.php');
        require_once($CFG->dirroot . '/user/profile/lib.php');
        $userid = self::stored_id('userid', 'user', ['deleted' => 0]);
        if (!$userid) {
            // Never an account that is there already, which someone else may control.
            $username = 'essaygrade-' . strtolower(random_string(8));
            $userid = user_create_user((object) [
                'username' => $username,
                'auth' => 'webservice',
                'password' => AUTH_PASSWORD_NOT_CACHED,
                'firstname' => 'essaygrade',
                'lastname' => get_string('accountlastname', 'local_essaygrade'),
                'email' => "$username@example.invalid",
                'emailstop' => 1,
                'confirmed' => 1,
                'mnethostid' => $CFG->mnet_localhost_id,
            ], false);
            set_config('userid', $userid, 'local_essaygrade');
        }
        // Moodle refuses the calls of a user who has a policy to accept or a required field to fill in.
        $DB->update_record('user', ['id' => $userid, 'policyagreed' => 1, 'suspended' => 0]);
        foreach (profile_get_user_fields_with_data($userid) as $field) {
            if ($field->is_required() && $field->is_empty()) {
                $key = ['userid' => $userid, 'fieldid' => $field->fieldid];
                $DB->delete_records('user_info_data', $key);
                $DB->insert_record('user_info_data', $key + ['data' => '1']);
            }
        }
        return $userid;
    }

    /**
     * Finds or makes a role, and gives it its capabilities.
     *
     * @param string $name The name of its setting and of its language string.
     * @param int $level The context level at which it is given.
     * @param string[] $capabilities What it allows.
     * @return int The role's ID.
     */
    private static function role(string $name, int $level, array $capabilities): int {
        $roleid = self::stored_id($name, 'role');
        if (!$roleid) {
            $roleid = create_role(
                get_string($name, 'local_essaygrade'),
                "essaygrade_{$name}_" . strtolower(random_string(4)),
                get_string("{$name}_desc", 'local_essaygrade')
            );
            set_role_contextlevels($roleid, [$level]);
            set_config($name, $roleid, 'local_essaygrade');
        }
        foreach (array_filter($capabilities, 'get_capability_info') as $capability) {
            assign_capability($capability, CAP_ALLOW, $roleid, system::instance()->id, true);
        }
        return $roleid;
    }
}
