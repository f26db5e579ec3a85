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
use mod_quiz\quiz_settings;

/**
 * A function that works on one quiz.
 *
 * @package    local_essaygrade
 * @copyright  2027 The essaygrade contributors
 * @license    https://www.gnu.org/copyleft/gpl.html GNU GPL v3 or later
 */
abstract class quiz_function extends external_api {
    /**
     * Loads a quiz, if the caller may use it.
     *
     * @param int $quizid The quiz.
     * @param string $capability What the caller needs beyond the right to read every attempt.
     * @return quiz_settings With no user's overrides.
     */
    protected static function open_quiz(int $quizid, string $capability): quiz_settings {
        global $CFG;
        require_once($CFG->dirroot . '/mod/quiz/locallib.php');
        [, $cm] = get_course_and_cm_from_instance($quizid, 'quiz');
        $context = module::instance($cm->id);
        self::validate_context($context);
        foreach (['local/essaygrade:exchange', 'mod/quiz:viewreports', 'moodle/site:accessallgroups', $capability] as $needed) {
            require_capability($needed, $context);
        }
        return quiz_settings::create($quizid);
    }
}
