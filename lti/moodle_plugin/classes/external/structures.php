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

use core_external\external_multiple_structure;
use core_external\external_single_structure;
use core_external\external_value;

/**
 * The parts of a reply that both functions return.
 *
 * @package    local_essaygrade
 * @copyright  2027 The essaygrade contributors
 * @license    https://www.gnu.org/copyleft/gpl.html GNU GPL v3 or later
 */
class structures {
    /**
     * A student, with their finished attempts.
     *
     * @return external_single_structure
     */
    public static function student(): external_single_structure {
        return new external_single_structure([
            'userid' => new external_value(PARAM_INT, 'The student'),
            'timeclose' => new external_value(PARAM_INT, 'When the quiz closes for them, after overrides; 0 for never'),
            'quizhidden' => new external_value(PARAM_BOOL, 'They cannot open the course or the quiz'),
            'gradehidden' => new external_value(PARAM_BOOL, 'The gradebook hides their grade'),
            'gradelocked' => new external_value(PARAM_BOOL, 'The gradebook locks their grade'),
            'gradeoverridden' => new external_value(PARAM_BOOL, 'The gradebook overrides their grade'),
            'attempts' => new external_multiple_structure(new external_single_structure([
                'id' => new external_value(PARAM_INT, 'The attempt'),
                'number' => new external_value(PARAM_INT, 'Its number among the student\'s attempts'),
                'timefinish' => new external_value(PARAM_INT, 'When it was finished'),
                'markshidden' => new external_value(PARAM_BOOL, 'The review options hide its marks from them now'),
                'commentshidden' => new external_value(PARAM_BOOL, 'The review options hide its comments from them now'),
                'slots' => new external_multiple_structure(self::slot(), 'In the order shown, without descriptions'),
            ]), 'Oldest first'),
        ]);
    }

    /**
     * One question of an attempt.
     *
     * @return external_single_structure
     */
    private static function slot(): external_single_structure {
        return new external_single_structure([
            'slot' => new external_value(PARAM_INT, 'The slot'),
            'number' => new external_value(PARAM_INT, 'Its number in the unshuffled quiz'),
            'type' => new external_value(PARAM_RAW, 'The question type'),
            'questionid' => new external_value(PARAM_INT, 'The version of the question that was attempted'),
            'entryid' => new external_value(PARAM_INT, 'The question bank entry, which all its versions share'),
            'version' => new external_value(PARAM_INT, 'The number of that version'),
            'maxmark' => new external_value(PARAM_FLOAT, 'What it is worth'),
            'mark' => new external_value(PARAM_FLOAT, 'Not rounded; null if it is unanswered or not yet graded'),
            'needsgrading' => new external_value(PARAM_BOOL, 'It waits for a person to grade it'),
            'byhand' => new external_value(PARAM_BOOL, 'A person gave the mark'),
            'comment' => new external_value(PARAM_RAW, 'The manual comment, as HTML that is not cleaned'),
            'steps' => new external_value(PARAM_INT, 'The length of its history'),
            'answer' => new external_value(PARAM_RAW, 'As it was typed, and not cleaned', VALUE_OPTIONAL),
            'answerishtml' => new external_value(PARAM_BOOL, 'Otherwise it is plain text', VALUE_OPTIONAL),
            'files' => new external_multiple_structure(new external_single_structure([
                'filename' => new external_value(PARAM_RAW, 'The name'),
                'filesize' => new external_value(PARAM_INT, 'In bytes'),
                'fileurl' => new external_value(PARAM_RAW, 'Where the token can download it'),
            ]), 'Attached, or embedded in the answer', VALUE_OPTIONAL),
        ]);
    }
}
