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
use local_essaygrade\quiz\reader;
use local_essaygrade\quiz\writing;

/**
 * Returns a page of students with their finished attempts at a quiz.
 *
 * @package    local_essaygrade
 * @copyright  2027 The essaygrade contributors
 * @license    https://www.gnu.org/copyleft/gpl.html GNU GPL v3 or later
 */
class get_quiz_attempts extends quiz_function {
    /** @var int The most students in a page. */
    private const MOST_STUDENTS = 100;

    /** @var int About the most attempted questions in a page, so that a long quiz does not time out. */
    private const MOST_QUESTIONS = 2000;

    /**
     * Describes the parameters.
     *
     * @return external_function_parameters
     */
    public static function execute_parameters(): external_function_parameters {
        return new external_function_parameters([
            'quizid' => new external_value(PARAM_INT, 'The quiz'),
            'userid' => new external_value(PARAM_INT, 'The only student wanted, or 0 for all', VALUE_DEFAULT, 0),
            'after' => new external_value(PARAM_INT, 'The "next" of the page before', VALUE_DEFAULT, 0),
            'answers' => new external_value(PARAM_BOOL, 'Whether to add the questions and answers', VALUE_DEFAULT, false),
        ]);
    }

    /**
     * Reads the page.
     *
     * @param int $quizid The quiz.
     * @param int $userid The only student wanted, or 0 for all.
     * @param int $after The "next" of the page before.
     * @param bool $answers Whether to add the questions and answers.
     * @return array
     */
    public static function execute(int $quizid, int $userid = 0, int $after = 0, bool $answers = false): array {
        $given = self::validate_parameters(self::execute_parameters(), compact('quizid', 'userid', 'after', 'answers'));
        $settings = self::open_quiz($given['quizid'], 'moodle/grade:viewhidden');
        raise_memory_limit(MEMORY_EXTRA);
        $writing = $given['answers'] ? new writing($settings->get_context()) : null;
        $reader = new reader($settings, $writing);
        $size = $given['userid'] ? 1 : self::page_size($given['quizid']);
        $userids = $given['userid'] ? [$given['userid']] : $reader->user_ids($given['after'], $size + 1);
        return [
            'timeclose' => $settings->get_quiz()->timeclose,
            'students' => $reader->students(array_slice($userids, 0, $size)),
            'questions' => $writing?->questions() ?? [],
            'next' => count($userids) > $size ? $userids[$size - 1] : 0,
        ];
    }

    /**
     * How many students to put in a page.
     *
     * @param int $quizid The quiz.
     * @return int
     */
    private static function page_size(int $quizid): int {
        global $DB;
        $attempts = $DB->get_field('quiz_attempts', 'MAX(attempt)', ['quiz' => $quizid]);
        $each = max(1, $attempts * $DB->count_records('quiz_slots', ['quizid' => $quizid]));
        return max(1, min(self::MOST_STUDENTS, intdiv(self::MOST_QUESTIONS, $each)));
    }

    /**
     * Describes the reply.
     *
     * @return external_single_structure
     */
    public static function execute_returns(): external_single_structure {
        return new external_single_structure([
            'timeclose' => new external_value(PARAM_INT, 'When the quiz closes, before overrides; 0 for never'),
            'students' => new external_multiple_structure(structures::student()),
            'questions' => new external_multiple_structure(new external_single_structure([
                'id' => new external_value(PARAM_INT, 'As in a slot\'s questionid'),
                'text' => new external_value(PARAM_RAW, 'HTML'),
                'graderinfo' => new external_value(PARAM_RAW, 'An essay\'s information for graders, as HTML'),
                'accepted' => new external_multiple_structure(new external_value(PARAM_RAW, 'A wholly right short answer')),
            ]), 'The essay and short-answer questions of this page'),
            'next' => new external_value(PARAM_INT, 'The "after" of the next page, or 0 if this is the last'),
        ]);
    }
}
