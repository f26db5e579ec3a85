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

use mod_lti\local\ltiopenid\registration_helper;
use stdClass;

/**
 * essaygrade as one of the site's external tools.
 *
 * @package    local_essaygrade
 * @copyright  2027 The essaygrade contributors
 * @license    https://www.gnu.org/copyleft/gpl.html GNU GPL v3 or later
 */
class tool {
    /** @var string[] The settings that essaygrade depends on. A tool that is there already keeps its others. */
    private const NEEDED = [
        'lti_acceptgrades',
        'lti_contentitem',
        'lti_coursevisible',
        'lti_keytype',
        'lti_publickeyset',
        'lti_sendemailaddr',
        'lti_sendname',
        'lti_toolurl_ContentItemSelectionRequest',
        'ltiservice_gradesynchronization',
        'ltiservice_memberships',
    ];

    /** @var stdClass The settings that essaygrade asks for. */
    private stdClass $config;

    /** @var stdClass The tool's record in lti_types. */
    public readonly stdClass $type;

    /**
     * Finds the tool, or adds it as pending.
     *
     * @param array $registration What essaygrade would send in a dynamic registration.
     */
    public function __construct(array $registration) {
        global $CFG;
        require_once($CFG->dirroot . '/mod/lti/locallib.php');
        $helper = registration_helper::get();
        $this->config = $helper->registration_to_config($registration, $helper->new_clientid());
        $this->config->lti_coursevisible = LTI_COURSEVISIBLE_ACTIVITYCHOOSER;
        // Or the activity could bring a gradebook column of its own, which would never be filled.
        $this->config->lti_acceptgrades = LTI_SETTING_NEVER;
        $this->type = lti_get_type($this->registered_id() ?: lti_add_type(new stdClass(), clone $this->config));
    }

    /**
     * Gives the tool the settings that it needs, and puts it in the activity chooser.
     */
    public function activate(): void {
        global $DB;
        $settings = array_intersect_key((array) $this->config, array_flip(self::NEEDED));
        $custom = lti_get_type_config($this->type->id)['customparameters'] ?? '';
        $lines = preg_split('/\R/', "$custom\n{$this->config->lti_customparameters}", -1, PREG_SPLIT_NO_EMPTY);
        $settings['lti_customparameters'] = implode("\n", array_unique($lines));
        // Not lti_update_type(), which would lift a restriction to some course categories.
        foreach ($settings as $name => $value) {
            $name = preg_replace('/^lti_/', '', $name);
            lti_update_config((object) ['typeid' => $this->type->id, 'name' => $name, 'value' => $value]);
        }
        $DB->update_record('lti_types', [
            'id' => $this->type->id,
            'state' => LTI_TOOL_STATE_CONFIGURED,
            'coursevisible' => LTI_COURSEVISIBLE_ACTIVITYCHOOSER,
            'timemodified' => time(),
        ]);
    }

    /**
     * Finds the site's tool for this essaygrade. Of several, it is the one that most activities use.
     *
     * @return int Its ID, or 0.
     */
    private function registered_id(): int {
        global $DB;
        $address = $DB->sql_compare_text('t.baseurl', 255);
        $sql = "SELECT t.id, (SELECT COUNT(1) FROM {lti} l WHERE l.typeid = t.id) AS uses
                  FROM {lti_types} t
                 WHERE t.course = ? AND t.ltiversion = ? AND $address = ?
              ORDER BY uses DESC, t.state, t.id";
        return (int) array_key_first($DB->get_records_sql($sql, [SITEID, LTI_VERSION_1P3, $this->config->lti_toolurl], 0, 1));
    }
}
