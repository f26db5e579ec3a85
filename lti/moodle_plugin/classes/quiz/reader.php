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

namespace local_essaygrade\quiz;

use core_availability\info_module;
use grade_grade;
use grade_item;
use mod_quiz\question\display_options;
use mod_quiz\quiz_attempt;
use mod_quiz\quiz_settings;
use question_attempt;
use question_engine_data_mapper;
use question_state;
use question_usage_by_activity;
use qubaid_list;
use stdClass;

/**
 * Reads students' finished attempts at a quiz, and what the gradebook does with their grades.
 *
 * @package    local_essaygrade
 * @copyright  2027 The essaygrade contributors
 * @license    https://www.gnu.org/copyleft/gpl.html GNU GPL v3 or later
 */
class reader {
    /**
     * Constructor.
     *
     * @param quiz_settings $settings The quiz.
     * @param writing|null $writing What reads the questions and answers, if they are wanted.
     */
    public function __construct(
        /** @var quiz_settings The quiz. */
        private readonly quiz_settings $settings,
        /** @var writing|null What reads the questions and answers. */
        private readonly ?writing $writing = null
    ) {
        global $CFG;
        require_once($CFG->dirroot . '/mod/quiz/locallib.php');
        require_once($CFG->libdir . '/gradelib.php');
    }

    /**
     * Lists the next users who have a finished attempt.
     *
     * @param int $after The last user of the page before, or 0.
     * @param int $limit How many at most.
     * @return int[]
     */
    public function user_ids(int $after, int $limit): array {
        global $DB;
        $sql = "SELECT DISTINCT userid
                  FROM {quiz_attempts}
                 WHERE quiz = ? AND preview = 0 AND state = ? AND userid > ?
              ORDER BY userid";
        return array_keys($DB->get_records_sql($sql, [$this->settings->get_quizid(), quiz_attempt::FINISHED, $after], 0, $limit));
    }

    /**
     * Loads users' finished attempts, oldest first, each with its questions as `usage`.
     *
     * @param int[] $userids The users. There is at least one.
     * @return stdClass[] By ID.
     */
    public function attempts(array $userids): array {
        global $DB;
        [$among, $params] = $DB->get_in_or_equal($userids);
        $attempts = $DB->get_records_select(
            'quiz_attempts',
            "userid $among AND quiz = ? AND preview = 0 AND state = ?",
            [...$params, $this->settings->get_quizid(), quiz_attempt::FINISHED],
            'userid, attempt'
        );
        if ($attempts) {
            $ids = new qubaid_list(array_column($attempts, 'uniqueid'));
            $usages = (new question_engine_data_mapper())->load_questions_usages_by_activity($ids);
            foreach ($attempts as $attempt) {
                $attempt->usage = $usages[$attempt->uniqueid];
            }
        }
        return $attempts;
    }

    /**
     * Describes users and their attempts.
     *
     * @param int[] $userids The users.
     * @return array[] As in structures::student().
     */
    public function students(array $userids): array {
        $attempts = array_fill_keys($userids, []);
        foreach ($userids ? $this->attempts($userids) : [] as $attempt) {
            $attempts[$attempt->userid][] = $attempt;
        }
        return array_map([$this, 'student'], $userids, array_values($attempts));
    }

    /**
     * Says what the gradebook does with a user's grade.
     *
     * @param int $userid The user.
     * @return array Whether it is hidden, locked and overridden.
     */
    public function gradebook(int $userid): array {
        $item = grade_item::fetch([
            'courseid' => $this->settings->get_courseid(),
            'itemtype' => 'mod',
            'itemmodule' => 'quiz',
            'iteminstance' => $this->settings->get_quizid(),
            'itemnumber' => 0,
        ]);
        $grade = $item ? grade_grade::fetch(['itemid' => $item->id, 'userid' => $userid]) : null;
        if ($grade) {
            $grade->grade_item = $item;
        }
        return [
            'gradehidden' => $item && ($item->is_hidden() || ($grade && $grade->is_hidden())),
            'gradelocked' => $item && ($item->is_locked() || ($grade && $grade->is_locked())),
            'gradeoverridden' => $grade && $grade->is_overridden(),
        ];
    }

    /**
     * Numbers an attempt's questions as the teacher's pages do, whatever order the student saw.
     *
     * @param question_usage_by_activity $usage The attempt's questions.
     * @return int[] By slot. A description has no number.
     */
    public static function numbers(question_usage_by_activity $usage): array {
        $numbers = [];
        foreach ($usage->get_attempt_iterator() as $slot => $qa) {
            if ($qa->get_question(false)->length) {
                $numbers[$slot] = count($numbers) + 1;
            }
        }
        return $numbers;
    }

    /**
     * Describes one user.
     *
     * @param int $userid The user.
     * @param stdClass[] $attempts Their finished attempts.
     * @return array
     */
    private function student(int $userid, array $attempts): array {
        $quiz = quiz_update_effective_access(clone $this->settings->get_quiz(), $userid);
        $isvisible = $this->settings->get_course()->visible && info_module::is_user_visible($this->settings->get_cm(), $userid);
        return $this->gradebook($userid) + [
            'userid' => $userid,
            'timeclose' => $quiz->timeclose,
            'quizhidden' => !$isvisible,
            'attempts' => array_map(fn($attempt) => $this->attempt($quiz, $attempt), $attempts),
        ];
    }

    /**
     * Describes one attempt.
     *
     * @param stdClass $quiz The quiz, with the user's overrides.
     * @param stdClass $attempt The attempt.
     * @return array
     */
    private function attempt(stdClass $quiz, stdClass $attempt): array {
        $options = display_options::make_from_quiz($quiz, quiz_attempt_state($quiz, $attempt));
        $numbers = self::numbers($attempt->usage);
        $slots = [];
        // The layout leaves out a question that the student has redone, which no longer counts.
        foreach (explode(',', $attempt->layout) as $slot) {
            if (isset($numbers[$slot])) {
                $slots[] = ['number' => $numbers[$slot]] + $this->slot($attempt->usage->get_question_attempt($slot));
            }
        }
        return [
            'id' => $attempt->id,
            'number' => $attempt->attempt,
            'timefinish' => $attempt->timefinish,
            'markshidden' => !$options->attempt || $options->marks < display_options::MARK_AND_MAX,
            'commentshidden' => !$options->attempt || !$options->manualcomment,
            'slots' => $slots,
        ];
    }

    /**
     * Describes one question of an attempt.
     *
     * @param question_attempt $qa The question, as it was attempted.
     * @return array
     */
    private function slot(question_attempt $qa): array {
        $question = $qa->get_question(false);
        [$comment, $format] = $qa->get_manual_comment();
        return [
            'slot' => $qa->get_slot(),
            'type' => $question->get_type_name(),
            'questionid' => $question->id,
            'entryid' => $question->questionbankentryid ?? 0,
            'version' => $question->version ?? 0,
            'maxmark' => $qa->get_max_mark(),
            'mark' => $qa->get_mark(),
            'needsgrading' => $qa->get_state() == question_state::$needsgrading,
            'byhand' => (string) $qa->get_last_behaviour_var('mark') !== '',
            'comment' => writing::html((string) $comment, $format ?? FORMAT_HTML),
            'steps' => $qa->get_num_steps(),
        ] + ($this->writing?->answer($qa) ?? []);
    }
}
