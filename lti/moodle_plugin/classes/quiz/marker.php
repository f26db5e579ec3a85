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

use core\lock\lock_config;
use core\session\manager;
use core_user;
use mod_quiz\event\question_manually_graded;
use mod_quiz\quiz_settings;
use moodle_exception;
use question_attempt;
use question_engine;
use question_utils;
use stdClass;

/**
 * Saves one student's marks and comments in a quiz, as a teacher's manual grading does.
 *
 * @package    local_essaygrade
 * @copyright  2027 The essaygrade contributors
 * @license    https://www.gnu.org/copyleft/gpl.html GNU GPL v3 or later
 */
class marker {
    /** @var int How long to wait for another save for the same student. */
    private const LOCK_SECONDS = 10;

    /**
     * Constructor.
     *
     * @param quiz_settings $settings The quiz.
     * @param int $userid The student.
     * @param int $releaser Who is recorded for a mark whose own grader may not grade this student.
     */
    public function __construct(
        /** @var quiz_settings The quiz. */
        private readonly quiz_settings $settings,
        /** @var int The student. */
        private readonly int $userid,
        /** @var int Who releases the marks. */
        private readonly int $releaser
    ) {
    }

    /**
     * Saves all of the marks, or none. One that is there already adds no step.
     *
     * @param array[] $marks As save_quiz_marks takes them.
     * @param int[] $attemptids The student's finished attempts when the marks were decided.
     * @return bool False if the attempts have changed since they were read.
     */
    public function save(array $marks, array $attemptids): bool {
        global $DB;
        $locks = lock_config::get_lock_factory('local_essaygrade');
        $lock = $locks->get_lock("{$this->settings->get_quizid()}-$this->userid", self::LOCK_SECONDS, 5 * MINSECS);
        if (!$lock) {
            throw new moodle_exception('busy', 'local_essaygrade');
        }
        try {
            $transaction = $DB->start_delegated_transaction();
            try {
                $issaved = $this->save_unless_stale($marks, $attemptids);
                $transaction->allow_commit();
            } catch (\Throwable $exception) {
                $transaction->rollback($exception);
            }
        } finally {
            $lock->release();
        }
        return $issaved;
    }

    /**
     * Checks every mark, and then saves those that change something.
     *
     * @param array[] $marks The marks.
     * @param int[] $attemptids The attempts that are expected.
     * @return bool
     */
    private function save_unless_stale(array $marks, array $attemptids): bool {
        $reader = new reader($this->settings);
        $attempts = $reader->attempts([$this->userid]);
        if (array_keys($attempts) != $attemptids) {
            return false;
        }
        $changes = [];
        foreach ($marks as $given) {
            $attempt = $attempts[$given['attemptid']] ?? null;
            if (!$attempt || !isset(reader::numbers($attempt->usage)[$given['slot']])) {
                throw new \invalid_parameter_exception('The student has no such attempt or question');
            }
            $qa = $attempt->usage->get_question_attempt($given['slot']);
            if (abs($qa->get_max_mark() - $given['maxmark']) > question_utils::MARK_TOLERANCE) {
                return false;
            }
            $this->require_in_range($attempt, $qa, $given['mark']);
            // Moodle shows a manual comment as it is stored.
            $given['comment'] = isset($given['comment']) ? clean_text($given['comment'], FORMAT_HTML) : null;
            if ($this->holds($qa, $given)) {
                continue;
            }
            if ($qa->get_num_steps() != $given['steps']) {
                return false;
            }
            $changes["$attempt->id-{$given['slot']}"] = [$attempt, $given];
        }
        if (!$changes) {
            return true;
        }
        $gradebook = $reader->gradebook($this->userid);
        if ($gradebook['gradelocked'] || $gradebook['gradeoverridden']) {
            throw new moodle_exception('gradelocked', 'local_essaygrade');
        }
        foreach ($changes as [$attempt, $given]) {
            $grader = $this->first_who_may_grade($given['graderid'], $this->releaser);
            $this->mark($attempt, $given, $grader);
        }
        $this->recompute($attempts, $this->first_who_may_grade($this->releaser, $grader));
        return true;
    }

    /**
     * Refuses a mark that the question cannot have.
     *
     * @param stdClass $attempt The attempt.
     * @param question_attempt $qa The question.
     * @param float $mark The mark.
     */
    private function require_in_range(stdClass $attempt, question_attempt $qa, float $mark): void {
        $min = $qa->get_min_fraction() * $qa->get_max_mark();
        $max = $qa->get_max_fraction() * $qa->get_max_mark();
        if (!($max > 0 && $mark >= $min && $mark <= $max)) {
            $number = reader::numbers($attempt->usage)[$qa->get_slot()];
            throw new moodle_exception('markoutofrange', 'local_essaygrade', '', compact('number', 'min', 'max'));
        }
    }

    /**
     * Whether a question has this mark and comment already.
     *
     * @param question_attempt $qa The question.
     * @param array $given The mark.
     * @return bool
     */
    private function holds(question_attempt $qa, array $given): bool {
        $fraction = $qa->get_fraction();
        return $fraction !== null
            && abs($fraction - $given['mark'] / $qa->get_max_mark()) < 2 * question_utils::MARK_TOLERANCE
            && ($given['comment'] === null || $given['comment'] === (string) $qa->get_manual_comment()[0]);
    }

    /**
     * Chooses the person in whose name to grade.
     *
     * @param int ...$userids The candidates, in order. Each may be 0.
     * @return int
     */
    private function first_who_may_grade(int ...$userids): int {
        $context = $this->settings->get_context();
        $course = $this->settings->get_course();
        foreach (array_filter($userids) as $userid) {
            $user = core_user::get_user($userid);
            if (!$user || $user->deleted || $user->suspended || $user->auth === 'webservice') {
                continue;
            }
            $maygrade = has_capability('mod/quiz:grade', $context, $user) && can_access_course($course, $user, '', true);
            if ($maygrade && $this->sees_student($userid)) {
                return $userid;
            }
        }
        throw new moodle_exception('nograder', 'local_essaygrade');
    }

    /**
     * Whether separate groups let a grader see the student.
     *
     * @param int $grader The grader.
     * @return bool
     */
    private function sees_student(int $grader): bool {
        $cm = $this->settings->get_cm();
        $seesall = has_capability('moodle/site:accessallgroups', $this->settings->get_context(), $grader);
        if ($seesall || groups_get_activity_groupmode($cm) != SEPARATEGROUPS) {
            return true;
        }
        $groups = fn($userid) => groups_get_all_groups($cm->course, $userid, $cm->groupingid);
        return (bool) array_intersect_key($groups($grader), $groups($this->userid));
    }

    /**
     * Saves one mark, and the attempt's sum.
     *
     * @param stdClass $attempt The attempt.
     * @param array $given The mark.
     * @param int $grader In whose name.
     */
    private function mark(stdClass $attempt, array $given, int $grader): void {
        global $DB;
        // Loaded anew, since a usage that is saved twice inserts its new steps twice.
        $usage = question_engine::load_questions_usage_by_activity($attempt->uniqueid);
        $qa = $usage->get_question_attempt($given['slot']);
        if ($qa->get_num_steps() != $given['steps']) {
            throw new moodle_exception('busy', 'local_essaygrade');
        }
        [$comment, $format, $commentstep] = $qa->get_manual_comment();
        if ($given['comment'] !== null) {
            [$comment, $format, $commentstep] = [$given['comment'], FORMAT_HTML, null];
        }
        $qa->manual_grade((string) $comment, $given['mark'], $format ?? FORMAT_HTML, time(), $grader);
        question_engine::save_questions_usage_by_activity($usage);
        if ($commentstep && $qa->get_num_steps() > $given['steps']) {
            $this->carry_files($qa, $commentstep->get_id());
        }
        $attempt->sumgrades = $usage->get_total_mark();
        $DB->update_record('quiz_attempts', ['id' => $attempt->id, 'sumgrades' => $attempt->sumgrades, 'timemodified' => time()]);
        question_manually_graded::create([
            'objectid' => $qa->get_question_id(),
            'userid' => $grader,
            'courseid' => $this->settings->get_courseid(),
            'context' => $this->settings->get_context(),
            'other' => ['quizid' => $this->settings->get_quizid(), 'attemptid' => $attempt->id, 'slot' => $qa->get_slot()],
        ])->trigger();
    }

    /**
     * Copies the files of a comment that is kept, since they belong to the step that has it.
     *
     * @param question_attempt $qa The question, just saved.
     * @param int $fromstep The ID of the step that had the comment.
     */
    private function carry_files(question_attempt $qa, int $fromstep): void {
        global $DB;
        $last = ['questionattemptid' => $qa->get_database_id(), 'sequencenumber' => $qa->get_num_steps() - 1];
        $tostep = $DB->get_field('question_attempt_steps', 'id', $last, MUST_EXIST);
        $storage = get_file_storage();
        $contextid = $this->settings->get_context()->id;
        foreach ($storage->get_area_files($contextid, 'question', 'response_bf_comment', $fromstep, 'id', false) as $file) {
            $storage->create_file_from_storedfile(['itemid' => $tostep], $file);
        }
    }

    /**
     * Recomputes the student's grade, in the quiz and in the gradebook.
     *
     * @param stdClass[] $attempts The finished attempts. Left to itself, Moodle would take an abandoned one
     *     as the first or the last, and give no grade.
     * @param int $grader Whom the grade history names. It takes the current user.
     */
    private function recompute(array $attempts, int $grader): void {
        global $USER;
        $account = $USER;
        manager::set_user(core_user::get_user($grader));
        try {
            $this->settings->get_grade_calculator()->recompute_final_grade($this->userid, $attempts);
        } finally {
            manager::set_user($account);
        }
    }
}
