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

namespace local_essaygrade\external;

use core\context\module;
use core_external\external_api;
use core_external\external_function_parameters;
use core_external\external_single_structure;
use core_external\external_value;

/**
 * Tells how an assignment's rubric makes a grade, which Moodle's own functions leave out.
 *
 * @package    local_essaygrade
 * @copyright  2027 The essaygrade contributors
 * @license    https://www.gnu.org/copyleft/gpl.html GNU GPL v3 or later
 */
class get_rubric_options extends external_api {
    /**
     * Describes the parameters.
     *
     * @return external_function_parameters
     */
    public static function execute_parameters(): external_function_parameters {
        return new external_function_parameters([
            'cmid' => new external_value(PARAM_INT, 'The assignment\'s course module'),
        ]);
    }

    /**
     * Reads the options.
     *
     * @param int $cmid The assignment's course module.
     * @return array
     */
    public static function execute(int $cmid): array {
        global $CFG;
        require_once($CFG->dirroot . '/grade/grading/lib.php');
        $given = self::validate_parameters(self::execute_parameters(), compact('cmid'));
        [, $cm] = get_course_and_cm_from_cmid($given['cmid'], 'assign');
        $context = module::instance($cm->id);
        self::validate_context($context);
        require_capability('local/essaygrade:exchange', $context);
        require_capability('mod/assign:grade', $context);
        $manager = get_grading_manager($context, 'mod_assign', 'submissions');
        return ['lockzeropoints' => (bool) $manager->get_controller('rubric')->get_options()['lockzeropoints']];
    }

    /**
     * Describes the reply.
     *
     * @return external_single_structure
     */
    public static function execute_returns(): external_single_structure {
        return new external_single_structure([
            'lockzeropoints' => new external_value(PARAM_BOOL, 'Whether the grade counts from zero, not from the lowest levels'),
        ]);
    }
}
