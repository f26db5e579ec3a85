<?php
// Assignments, and work handed in to them.

namespace actions;

/** `$submissions` are as submit() takes them, less the cmid. */
function assignment(int $course, string $name, array $settings = [], array $submissions = []): array {
    $module = make()->create_module('assign', $settings + [
        'course' => $course, 'name' => $name, 'grade' => 20,
        'intro' => '<p>Explain what happens to a cell in salt water.</p>', 'introformat' => FORMAT_HTML,
        'assignsubmission_onlinetext_enabled' => 1, 'assignsubmission_file_enabled' => 1,
        'assignsubmission_file_maxfiles' => 3, 'assignsubmission_file_maxsizebytes' => 0,
        'assignfeedback_comments_enabled' => 1, 'assignfeedback_offline_enabled' => 1,
    ]);
    foreach ($submissions as $submission) {
        submit($module->cmid, ...$submission);
    }
    return ['id' => (int) $module->id, 'cmid' => (int) $module->cmid, 'name' => $name];
}

/** A file whose content is null is a scan. */
function submit(int $cmid, int $user, string $text = '', array $files = [], bool $final = true): void {
    act_as($user);
    // An assign object remembers what its first user was allowed to do.
    $assign = new \assign(\context_module::instance($cmid), null, null);
    $notices = [];
    $form = (object) [
        'onlinetext_editor' => html($text) + ['itemid' => upload([])],
        'files_filemanager' => upload(array_map(fn($content) => $content ?? scan(), $files)),
    ];
    if (!$assign->save_submission($form, $notices) || ($final && !$assign->submit_for_grading(new \stdClass(), $notices))) {
        throw new \coding_exception("$user could not submit: " . implode(' ', $notices));
    }
    act_as();
}

function grade_by_hand(int $cmid, int $teacher, int $student, ?float $grade, string $comment = ''): void {
    act_as($teacher);
    (new \assign(\context_module::instance($cmid), null, null))->save_grade($student, (object) [
        'attemptnumber' => 0, 'grade' => $grade ?? '', 'assignfeedbackcomments_editor' => html($comment),
    ]);
}

/** `$flags` are such as allocatedmarker and workflowstate. */
function set_flags(int $cmid, int $student, array $flags): void {
    $assign = new \assign(\context_module::instance($cmid), null, null);
    $assign->update_user_flags((object) ($flags + (array) $assign->get_user_flags($student, true)));
    // As "Set marking workflow state" does, so that the gradebook follows.
    if (isset($flags['workflowstate'])) {
        $assign->update_grade($assign->get_user_grade($student, true));
    }
}

function reveal_identities(int $cmid): void {
    (new \assign(\context_module::instance($cmid), null, null))->reveal_identities();
}

/** What a form's file picker holds once the user has chosen a file. */
function pick_file(int $user, string $name, string $content): int {
    act_as($user);
    return upload([$name => $content]);
}

function hide_activity(int $cmid): void {
    set_coursemodule_visible($cmid, 0);
}

/** Gives the assignment a rubric, and one student 15 out of 20 by it. */
function rubric(int $cmid, int $teacher, int $student): void {
    act_as($teacher);
    $assign = new \assign(\context_module::instance($cmid), null, null);
    $rubrics = make()->get_plugin_generator('gradingform_rubric');
    $levels = ['Missing' => 0, 'Partial' => 1, 'Complete' => 2];
    $rubric = $rubrics->create_instance($assign->get_context(), 'mod_assign', 'submissions',
        'Osmosis rubric', '', ['Mechanism' => $levels, 'Clarity' => $levels]);
    $assign->save_grade($student, (object) [
        'attemptnumber' => 0,
        'assignfeedbackcomments_editor' => html('<p>Marked by rubric.</p>'),
        'advancedgrading' => $rubrics->get_submitted_form_data(
            $rubric, $assign->get_user_grade($student, true)->id,
            ['Mechanism' => ['score' => 2, 'remark' => ''], 'Clarity' => ['score' => 1, 'remark' => '']]),
    ]);
}

/** `$criteria` map names to their levels' scores for a rubric, and to a maximum for a guide. */
function marking_form(int $cmid, array $criteria, array $options = []): void {
    global $DB;
    $method = is_array(reset($criteria)) ? 'rubric' : 'guide';
    $guide = fn($most) => ['description' => 'For students', 'descriptionmarkers' => '', 'maxscore' => $most];
    $form = make()->get_plugin_generator("gradingform_$method")->create_instance(
        \context_module::instance($cmid), 'mod_assign', 'submissions', 'Form', '',
        $method == 'rubric' ? $criteria : array_map($guide, $criteria));
    $DB->set_field('grading_definitions', 'options', json_encode($options + $form->get_options()),
        ['id' => $form->get_definition()->id]);
}

function scan(): string {
    $image = imagecreate(400, 80);
    imagecolorallocate($image, 255, 255, 255);
    imagestring($image, 5, 10, 30, 'Water leaves the cell.', imagecolorallocate($image, 0, 0, 0));
    ob_start();
    imagepng($image);
    return ob_get_clean();
}
