<?php
// Quizzes, and attempts at them. A question is known by its name, which its versions share.

namespace actions;

use mod_quiz\quiz_attempt;
use mod_quiz\quiz_settings;

/** `$questions` and `$pool` hold question()'s arguments by name. One question is drawn from the pool. */
function quiz(int $course, string $name, array $questions, array $pool = [], array $settings = [], bool $shuffle = false): array {
    global $DB;
    $quiz = make()->create_module('quiz', $settings + [
        'course' => $course, 'name' => $name, 'grade' => 10, 'grademethod' => QUIZ_ATTEMPTLAST, 'questionsperpage' => 0,
    ]);
    $category = fn($name) => make()->get_plugin_generator('core_question')->create_question_category([
        'contextid' => \context_module::instance($quiz->cmid)->id, 'name' => $name,
    ]);
    [$fixed, $drawn] = [$category('Fixed'), $category('Pool')];
    $ids = [];
    foreach ($questions as $key => $question) {
        quiz_add_quiz_question($ids[$key] = question("$fixed->id,$fixed->contextid", $key, ...$question), $quiz, 1);
    }
    foreach ($pool as $key => $question) {
        $ids[$key] = question("$drawn->id,$drawn->contextid", $key, ...$question);
    }
    $made = quiz_settings::create($quiz->id);
    if ($pool) {
        $made->get_structure()->add_random_questions(1, 1, ['filter' => ['category' => [
            'jointype' => 1, 'values' => [$drawn->id], 'filteroptions' => ['includesubcategories' => false],
        ]]]);
    }
    $DB->set_field('quiz_sections', 'shufflequestions', (int) $shuffle, ['quizid' => $quiz->id]);
    $made->get_grade_calculator()->recompute_quiz_sumgrades();
    return ['id' => (int) $quiz->id, 'cmid' => (int) $quiz->cmid, 'name' => $name, 'questions' => $ids];
}

/** Of the `$answers`, the first is right. Moodle's own generator needs PHPUnit, which an installed site lacks. */
function question(string $category, string $name, string $type, string $text, float $mark, array $answers = [],
                  string $info = '', array $form = [], ?int $replaces = null): int {
    $form += [
        'category' => $category, 'name' => $name,
        'questiontext' => html("<p>$text</p>"), 'generalfeedback' => html(''), 'defaultmark' => $mark,
        'penalty' => 0, 'usecase' => 0,
        'responseformat' => 'editor', 'responserequired' => 1, 'responsefieldlines' => 10,
        'attachments' => 0, 'attachmentsrequired' => 0, 'maxbytes' => 0,
        'graderinfo' => html($info), 'responsetemplate' => html(''),
        'single' => 1, 'shuffleanswers' => 1, 'answernumbering' => 'abc', 'showstandardinstruction' => 0,
        'correctfeedback' => html(''), 'partiallycorrectfeedback' => html(''), 'incorrectfeedback' => html(''),
        'answer' => $type === 'multichoice' ? array_map('html', $answers) : $answers,
        'fraction' => array_pad([1], count($answers), 0), 'feedback' => array_fill(0, count($answers), html('')),
    ];
    $question = (object) (['qtype' => $type] + ($replaces ? ['id' => $replaces] : []));
    return (int) \question_bank::get_qtype($type)->save_question($question, (object) $form)->id;
}

/** Saves a new version of an essay question. */
function reword(int $id, string $text): int {
    $old = \question_bank::load_question_data($id);
    return question("$old->category,$old->contextid", $old->name, 'essay', $text, $old->defaultmark, replaces: $id);
}

/** Each is attempt()'s arguments, less the quiz. */
function attempts(int $quiz, array $attempts): array {
    return array_map(fn($attempt) => attempt($quiz, ...$attempt), $attempts);
}

/** `$files` go with the question that takes attachments. `$end` is finish, abandon or nothing. */
function attempt(int $quiz, int $user, array $answers, array $files = [], ?int $drawn = null, string $end = 'finish'): int {
    act_as($user);
    // Moodle 5.0 looks a forced draw up under slot 1, wherever the random slot is.
    $forced = $drawn ? array_fill(1, 20, $drawn) : [];
    $id = make()->get_plugin_generator('mod_quiz')->create_attempt($quiz, $user, $forced)->id;
    $attempt = quiz_attempt::create($id);
    $post = ['slots' => implode(',', $attempt->get_slots())];
    foreach ($attempt->get_slots() as $slot) {
        $step = $attempt->get_question_attempt($slot);
        $question = $step->get_question();
        $post[$step->get_control_field_name('sequencecheck')] = $step->get_sequence_check_count();
        if (!isset($answers[$question->name])) {
            continue;
        }
        $fields = ['answer' => $answers[$question->name]];
        if ($question->get_type_name() === 'multichoice') {
            $choices = array_map(fn($id) => $question->answers[$id]->answer, $question->get_order($step));
            $fields = ['answer' => array_search($fields['answer'], $choices)];
        } else if ($question->get_type_name() === 'essay') {
            $fields['answerformat'] = $question->responseformat === 'plain' ? FORMAT_PLAIN : FORMAT_HTML;
            $fields += $question->attachments ? ['attachments' => upload($files)] : [];
        }
        foreach ($fields as $field => $value) {
            $post[$step->get_qt_field_name($field)] = $value;
        }
    }
    $attempt->process_submitted_actions(time(), false, $post);
    if ($end === 'abandon') {
        $attempt->process_abandon(time(), false);
    } else if ($end === 'finish' && method_exists($attempt, 'process_submit')) {
        $attempt->process_submit(time(), false);
        $attempt->process_grade_submission(time());
    } else if ($end === 'finish') {
        $attempt->process_finish(time(), false);
    }
    act_as();
    return $id;
}

/** As on the page "Make comment or override mark". The comment names its files by @@PLUGINFILE@@. */
function mark_by_hand(int $attempt, int $slot, int $teacher, float $mark, string $comment = '', array $files = []): void {
    act_as($teacher);
    $attempt = quiz_attempt::create($attempt);
    $step = $attempt->get_question_attempt($slot);
    $post = ['slots' => $slot, $step->get_control_field_name('sequencecheck') => $step->get_sequence_check_count()];
    $fields = ['mark' => $mark, 'maxmark' => $step->get_max_mark(), 'comment' => $comment, 'commentformat' => FORMAT_HTML,
               'comment:itemid' => upload($files)];
    foreach ($fields as $field => $value) {
        $post[$step->get_behaviour_field_name($field)] = $value;
    }
    $attempt->process_submitted_actions(time(), false, $post);
}

/** Without a user, it is a group's. */
function override(int $quiz, int $timeclose, ?int $user = null, ?int $group = null): void {
    global $DB;
    $DB->insert_record('quiz_overrides', ['quiz' => $quiz, 'userid' => $user, 'groupid' => $group, 'timeclose' => $timeclose]);
}

/** `$state` is hidden, locked or overridden. */
function set_quiz_grade(int $quiz, int $user, string $state): void {
    $item = \grade_item::fetch(['itemmodule' => 'quiz', 'iteminstance' => $quiz]);
    grade_regrade_final_grades($item->courseid);
    $item->get_grade($user)->{"set_$state"}(1);
}
