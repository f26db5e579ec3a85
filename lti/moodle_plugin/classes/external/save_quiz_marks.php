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

use core_external\external_function_parameters;
use core_external\external_multiple_structure;
use core_external\external_single_structure;
use core_external\external_value;
use local_essaygrade\quiz\marker;
use local_essaygrade\quiz\reader;

/**
 * Saves the marks and comments of one student in a quiz: all of them, or none.
 *
 * @package    local_essaygrade
 * @copyright  2027 The essaygrade contributors
 * @license    https://www.gnu.org/copyleft/gpl.html GNU GPL v3 or later
 */
class save_quiz_marks extends quiz_function {
    /**
     * Describes the parameters.
     *
     * @return external_function_parameters
     */
    public static function execute_parameters(): external_function_parameters {
        return new external_function_parameters([
            'quizid' => new external_value(PARAM_INT, 'The quiz'),
            'userid' => new external_value(PARAM_INT, 'The student'),
            'releaserid' => new external_value(PARAM_INT, 'Who is recorded where a mark\'s own grader cannot be'),
            'attemptids' => new external_multiple_structure(
                new external_value(PARAM_INT, 'An attempt'),
                'All the student\'s finished attempts, as they were read'
            ),
            'marks' => new external_multiple_structure(new external_single_structure([
                'attemptid' => new external_value(PARAM_INT, 'The attempt'),
                'slot' => new external_value(PARAM_INT, 'The slot'),
                'steps' => new external_value(PARAM_INT, 'The length of its history, as it was read'),
                'maxmark' => new external_value(PARAM_FLOAT, 'What it is worth, as it was read'),
                'mark' => new external_value(PARAM_FLOAT, 'The mark', VALUE_REQUIRED, null, NULL_NOT_ALLOWED),
                'comment' => new external_value(PARAM_RAW, 'HTML. Without it, the comment stays.', VALUE_OPTIONAL),
                'graderid' => new external_value(PARAM_INT, 'Who gave the mark, or 0', VALUE_DEFAULT, 0),
            ])),
        ]);
    }

    /**
     * Saves the marks.
     *
     * @param int $quizid The quiz.
     * @param int $userid The student.
     * @param int $releaserid Who releases the marks.
     * @param int[] $attemptids The student's finished attempts, as they were read.
     * @param array[] $marks The marks.
     * @return array
     */
    public static function execute(int $quizid, int $userid, int $releaserid, array $attemptids, array $marks): array {
        $given = compact('quizid', 'userid', 'releaserid', 'attemptids', 'marks');
        $given = self::validate_parameters(self::execute_parameters(), $given);
        $settings = self::open_quiz($given['quizid'], 'mod/quiz:grade');
        $issaved = (new marker($settings, $given['userid'], $given['releaserid']))->save($given['marks'], $given['attemptids']);
        return ['stale' => !$issaved, 'student' => (new reader($settings))->students([$given['userid']])[0]];
    }

    /**
     * Describes the reply.
     *
     * @return external_single_structure
     */
    public static function execute_returns(): external_single_structure {
        return new external_single_structure([
            'stale' => new external_value(PARAM_BOOL, 'Nothing was saved, since the attempts have changed'),
            'student' => structures::student(),
        ]);
    }
}
