<?php
// Fills a throwaway Moodle 5, already installed, for the tests that need a real one.
//
//   php course.php /path/to/moodle                                a new course, printed as JSON
//   php course.php /path/to/moodle add-tool COURSE_ID CLIENT_ID   the tool's activity; prints its cmid
//
// Never point it at a site in use: it turns on web services and adds an administrator.
// The people are invented and their work is model-written.

define('CLI_SCRIPT', true);
$addtool = $argc === 5 && $argv[2] === 'add-tool';
if (($argc !== 2 && !$addtool) || !is_file("$argv[1]/config.php")) {
    fwrite(STDERR, "Usage: php course.php /path/to/moodle [add-tool COURSE_ID CLIENT_ID]\n");
    exit(2);
}
require("$argv[1]/config.php");
foreach (['lib/testing/classes/util', 'lib/testing/generator/lib', 'course/lib', 'mod/assign/locallib',
          'mod/lti/locallib', 'mod/quiz/locallib', 'webservice/lib'] as $library) {
    require_once("$CFG->dirroot/$library.php");
}

const FUNCTIONS = [
    'core_webservice_get_site_info',
    'core_grading_get_definitions',
    'gradereport_user_get_grade_items',
    'mod_assign_get_assignments',
    'mod_assign_get_grades',
    'mod_assign_get_submission_status',
    'mod_assign_get_submissions',
    'mod_assign_list_participants',
    'mod_assign_save_grade',
    'mod_quiz_get_attempt_review',
    'mod_quiz_get_quizzes_by_courses',
    'mod_quiz_get_user_quiz_attempts',
];

// Taking away any one of these breaks a call, or leaves something out of its reply.
const CAPABILITIES = [
    'webservice/rest:use',
    'moodle/course:view', // courses that it is not enrolled in
    'moodle/course:viewhiddencourses',
    'moodle/course:viewhiddenactivities',
    'moodle/course:ignoreavailabilityrestrictions',
    'moodle/site:accessallgroups',
    'moodle/grade:viewall',
    'moodle/grade:viewhidden', // also quiz marks that students may not review yet
    'gradereport/user:view',
    'mod/assign:view',
    'mod/assign:grade',
    'mod/quiz:view',
    'mod/quiz:viewreports',
];

const STUDENTS = [
    'ada' => ['Ada', 'Okafor'],
    'jose' => ['José', "O'Neil-García"],
    'mei' => ['Mei Ling', 'Chen'],
    'tom' => ['Tom', 'Berg'],
    'priya' => ['Priya', 'Nair'],
    'sam' => ['Sam', 'Idris'],
];

const ESSAYS = [
    'ada' => '<p>Water crosses the membrane by <strong>osmosis</strong>. It moves towards the side'
        . ' with more solute.</p><p>As 1 &lt; 2, the cell in the 2% solution shrinks more.</p>',
    'jose' => '<p>The salt draws water out of the cell. The cell then loses its shape.</p>',
    'mei' => '<p>The membrane lets water through but not salt. No energy is needed.</p>',
    'tom' => '<p>The cell bursts because salt rushes in. This is active transport.</p>',
    'priya' => '<p>I think that water leaves the cell, but I have not finished.</p>',
];

function act_as(stdClass $user): void {
    \core\session\manager::set_user($user);
}

function html(string $text): array {
    return ['text' => $text, 'format' => FORMAT_HTML];
}

/** Uploads files as the current user and returns the draft area that holds them. */
function upload(array $files): int {
    global $USER;
    $draft = file_get_unused_draft_itemid();
    foreach ($files as $name => $content) {
        get_file_storage()->create_file_from_string([
            'contextid' => context_user::instance($USER->id)->id, 'component' => 'user',
            'filearea' => 'draft', 'itemid' => $draft, 'filepath' => '/', 'filename' => $name,
        ], $content);
    }
    return $draft;
}

function scan(): string {
    $image = imagecreate(400, 80);
    imagecolorallocate($image, 255, 255, 255);
    imagestring($image, 5, 10, 30, 'Water leaves the cell.', imagecolorallocate($image, 0, 0, 0));
    ob_start();
    imagepng($image);
    return ob_get_clean();
}

class course_builder {
    private testing_data_generator $make;
    private stdClass $course;
    private array $users = [];
    private string $run;
    private string $password;

    public function __construct() {
        $this->make = new testing_data_generator();
        $this->run = bin2hex(random_bytes(3));
        $this->password = 'Pw-1' . bin2hex(random_bytes(6));
    }

    public function build(): array {
        global $CFG, $DB;
        // A tour would cover the page in a browser test.
        $DB->set_field('tool_usertours_tours', 'enabled', 0);
        cache_helper::purge_by_definition('tool_usertours', 'tourdata');
        $this->course = $this->make->create_course([
            'fullname' => "Cell Biology $this->run", 'shortname' => "BIO-$this->run",
            'numsections' => 1,
        ]);
        $this->person('teacher', 'Tess', 'Teacher', 'editingteacher');
        $this->person('assistant', 'Theo', 'Tutor', 'teacher');
        foreach (STUDENTS as $key => [$first, $last]) {
            $this->person($key, $first, $last, 'student');
        }
        set_config('siteadmins', "$CFG->siteadmins," . $this->person('admin', 'Site', 'Admin')->id);
        return [
            'url' => $CFG->wwwroot,
            'course' => (int) $this->course->id,
            'password' => $this->password,
            'token' => $this->service(),
            'functions' => FUNCTIONS,
            'capabilities' => CAPABILITIES,
            'users' => array_map(fn($user) => [
                'id' => (int) $user->id, 'username' => $user->username, 'email' => $user->email,
                'name' => fullname($user),
            ], $this->users),
            'students' => array_keys(STUDENTS),
            'groups' => ['red' => $this->group('Red', 'ada', 'jose'),
                         'blue' => $this->group('Blue', 'mei', 'tom')],
            'assignments' => $this->assignments(),
            'quiz' => $this->quiz(),
        ];
    }

    private function person(string $key, string $first, string $last, ?string $role = null) {
        $user = $this->users[$key] = $this->make->create_user([
            'username' => "$key-$this->run", 'password' => $this->password,
            'firstname' => $first, 'lastname' => $last, 'email' => "$key-$this->run@example.com",
        ]);
        if ($role) {
            $this->make->enrol_user($user->id, $this->course->id, $role);
        }
        return $user;
    }

    private function group(string $name, string ...$members): int {
        $group = $this->make->create_group(['courseid' => $this->course->id, 'name' => $name]);
        foreach ($members as $key) {
            groups_add_member($group, $this->users[$key]);
        }
        return $group->id;
    }

    /** Returns the token of an account that is neither an administrator nor enrolled. */
    private function service(): string {
        global $CFG;
        set_config('enablewebservices', 1);
        $protocols = array_filter(explode(',', $CFG->webserviceprotocols ?? ''));
        set_config('webserviceprotocols', implode(',', array_unique([...$protocols, 'rest'])));
        $system = context_system::instance();
        $account = $this->person('service', 'Essay', 'Grader');
        $name = "essaygrade-$this->run";
        $role = create_role($name, $name, '');
        set_role_contextlevels($role, [CONTEXT_SYSTEM]);
        foreach (CAPABILITIES as $capability) {
            assign_capability($capability, CAP_ALLOW, $role, $system->id);
        }
        role_assign($role, $account->id, $system->id);

        $manager = new webservice();
        $id = $manager->add_external_service((object) [
            'name' => $name, 'shortname' => $name, 'enabled' => 1, 'restrictedusers' => 1,
            'downloadfiles' => 1, 'uploadfiles' => 0,
        ]);
        foreach (FUNCTIONS as $function) {
            $manager->add_external_function_to_service($function, $id);
        }
        $manager->add_ws_authorised_user((object) ['externalserviceid' => $id, 'userid' => $account->id]);
        return \core_external\util::generate_token(
            EXTERNAL_TOKEN_PERMANENT, $manager->get_external_service_by_id($id), $account->id, $system);
    }

    private function assignment(string $name, array $settings = [], array $authors = ['ada', 'jose', 'mei']) {
        $module = $this->make->create_module('assign', $settings + [
            'course' => $this->course->id, 'name' => $name, 'grade' => 20,
            'intro' => '<p>Explain what happens to a cell in salt water.</p>', 'introformat' => FORMAT_HTML,
            'assignsubmission_onlinetext_enabled' => 1, 'assignsubmission_file_enabled' => 1,
            'assignsubmission_file_maxfiles' => 3, 'assignsubmission_file_maxsizebytes' => 0,
            'assignfeedback_comments_enabled' => 1, 'assignfeedback_offline_enabled' => 1,
        ]);
        $assign = new assign(context_module::instance($module->cmid), null, null);
        foreach ($authors as $key) {
            $this->submit($assign, $key, ESSAYS[$key]);
        }
        return $assign;
    }

    private function submit(assign $assign, string $key, string $text, array $files = [], bool $final = true) {
        act_as($this->users[$key]);
        // An assign object remembers what its first user was allowed to do.
        $assign = new assign($assign->get_context(), null, null);
        $notices = [];
        $form = (object) [
            'onlinetext_editor' => html($text) + ['itemid' => upload([])],
            'files_filemanager' => upload($files),
        ];
        if (!$assign->save_submission($form, $notices)
                || ($final && !$assign->submit_for_grading(new stdClass(), $notices))) {
            throw new coding_exception("$key could not submit: " . implode(' ', $notices));
        }
        act_as(get_admin());
    }

    private function assignments(): array {
        $ordinary = $this->assignment('Osmosis essay', [], ['ada']);
        $this->submit($ordinary, 'jose', '', ['ensayo final ñ.txt' => strip_tags(ESSAYS['jose'])]);
        $this->submit($ordinary, 'mei', '', ['essay.html' => '<html><body>' . ESSAYS['mei'] . '</body></html>']);
        $this->submit($ordinary, 'tom', '', ['scan.png' => scan()]);
        $this->submit($ordinary, 'priya', ESSAYS['priya'], final: false);
        $all = [
            'ordinary' => $ordinary,
            'anonymous' => $this->assignment('Anonymous essay', ['blindmarking' => 1]),
            'workflow' => $this->assignment('Moderated essay', ['markingworkflow' => 1]),
            'rubric' => $this->assignment('Rubric essay'),
            'comments_off' => $this->assignment('Essay without comments', ['assignfeedback_comments_enabled' => 0]),
            'team' => $this->assignment('Team essay', ['teamsubmission' => 1], ['ada', 'mei']),
            'until_pass' => $this->assignment('Essay until passed', [
                'attemptreopenmethod' => 'untilpass', 'maxattempts' => 3, 'gradepass' => 10,
            ]),
            'team_until_pass' => $this->assignment('Team essay until passed', [
                'teamsubmission' => 1, 'attemptreopenmethod' => 'untilpass', 'maxattempts' => 3, 'gradepass' => 10,
            ], ['jose']),
            'hidden' => $this->assignment('Hidden essay', ['groupmode' => SEPARATEGROUPS]),
        ];
        set_coursemodule_visible($all['hidden']->get_course_module()->id, 0);
        $this->rubric($all['rubric'], 'ada');
        return array_map(fn($assign) => [
            'id' => (int) $assign->get_instance()->id, 'cmid' => (int) $assign->get_course_module()->id,
            'name' => $assign->get_instance()->name,
        ], $all);
    }

    /** Gives the assignment a rubric, and one student 15 out of 20 by it. */
    private function rubric(assign $assign, string $key): void {
        act_as($this->users['teacher']);
        $rubrics = $this->make->get_plugin_generator('gradingform_rubric');
        $levels = ['Missing' => 0, 'Partial' => 1, 'Complete' => 2];
        $rubric = $rubrics->create_instance($assign->get_context(), 'mod_assign', 'submissions',
            'Osmosis rubric', '', ['Mechanism' => $levels, 'Clarity' => $levels]);
        $student = $this->users[$key]->id;
        $assign->save_grade($student, (object) [
            'attemptnumber' => 0,
            'assignfeedbackcomments_editor' => html('<p>Marked by rubric.</p>'),
            'advancedgrading' => $rubrics->get_submitted_form_data(
                $rubric, $assign->get_user_grade($student, true)->id,
                ['Mechanism' => ['score' => 2, 'remark' => ''], 'Clarity' => ['score' => 1, 'remark' => '']]),
        ]);
        act_as(get_admin());
    }

    /** Moodle's question generator needs PHPUnit, which an installed site lacks. */
    private function question(stdClass $category, string $type, string $text, float $mark, array $form = []) {
        $form += [
            'category' => "$category->id,$category->contextid", 'name' => shorten_text($text, 40),
            'questiontext' => html("<p>$text</p>"), 'generalfeedback' => html(''), 'defaultmark' => $mark,
            'penalty' => 0, 'usecase' => 0,
            'responseformat' => 'editor', 'responserequired' => 1, 'responsefieldlines' => 10,
            'attachments' => 0, 'attachmentsrequired' => 0, 'maxbytes' => 0,
            'graderinfo' => html(''), 'responsetemplate' => html(''),
            'single' => 1, 'shuffleanswers' => 1, 'answernumbering' => 'abc', 'showstandardinstruction' => 0,
            'correctfeedback' => html(''), 'partiallycorrectfeedback' => html(''), 'incorrectfeedback' => html(''),
        ];
        return (int) question_bank::get_qtype($type)->save_question((object) ['qtype' => $type], (object) $form)->id;
    }

    private function quiz(): array {
        global $DB;
        $quiz = $this->make->create_module('quiz', [
            'course' => $this->course->id, 'name' => 'Membranes quiz', 'grade' => 10,
            'attempts' => 2, 'grademethod' => QUIZ_ATTEMPTLAST, 'questionsperpage' => 0,
        ]);
        $bank = $this->make->get_plugin_generator('core_question');
        $context = context_module::instance($quiz->cmid)->id;
        $fixed = $bank->create_question_category(['contextid' => $context, 'name' => 'Fixed']);
        $pool = $bank->create_question_category(['contextid' => $context, 'name' => 'Pool']);
        $right = fn($answer) => ['answer' => [$answer], 'fraction' => [1], 'feedback' => [html('')]];
        $questions = [
            'description' => $this->question($fixed, 'description', 'Answer in your own words.', 0),
            'essay' => $this->question($fixed, 'essay', 'Why does a cell shrink in salt water?', 5),
            'plain' => $this->question($fixed, 'essay', 'Describe your experiment.', 3,
                ['responseformat' => 'plain', 'attachments' => 1]),
            'blank' => $this->question($fixed, 'shortanswer', 'Water crosses a membrane by _____ alone.', 1,
                $right('osmosis')),
            'choice' => $this->question($fixed, 'multichoice', 'What is a membrane mostly made of?', 2, [
                'answer' => [html('Lipids'), html('Starch'), html('DNA')], 'fraction' => [1, 0, 0],
                'feedback' => [html(''), html(''), html('')],
            ]),
        ];
        foreach ($questions as $id) {
            quiz_add_quiz_question($id, $quiz, 1);
        }
        $questions += [
            'organelle' => $this->question($pool, 'shortanswer', 'Which organelle makes ATP?', 1,
                $right('mitochondrion')),
            'wall' => $this->question($pool, 'essay', 'What does a cell wall do?', 1),
        ];
        $settings = \mod_quiz\quiz_settings::create($quiz->id);
        $settings->get_structure()->add_random_questions(1, 1, ['filter' => ['category' => [
            'jointype' => 1, 'values' => [$pool->id], 'filteroptions' => ['includesubcategories' => false],
        ]]]);
        $DB->set_field('quiz_sections', 'shufflequestions', 1, ['quizid' => $quiz->id]);
        $settings->get_grade_calculator()->recompute_quiz_sumgrades();

        $sit = fn(...$arguments) => $this->attempt($quiz, $questions, ...$arguments);
        $attempts = [
            'ada' => [$sit('ada', 'organelle', [
                'essay' => ESSAYS['ada'], 'plain' => "I soaked potato in brine.\nIts mass fell, so after < before.",
                'blank' => 'osmosis', 'choice' => 'Lipids', 'organelle' => 'mitochondrion',
            ], ['results.txt' => 'The potato lost two grams.'])],
            'jose' => [
                $sit('jose', 'organelle', ['essay' => '<p>I do not know yet.</p>', 'choice' => 'Lipids']),
                $sit('jose', 'wall', [
                    'essay' => ESSAYS['jose'], 'plain' => 'I weighed an egg before and after.',
                    'blank' => 'diffusion', 'choice' => 'Starch', 'wall' => '<p>It stops the cell bursting.</p>',
                ]),
            ],
            'mei' => [$sit('mei', 'wall', [
                'essay' => ESSAYS['mei'], 'choice' => 'Lipids', 'wall' => '<p>It gives the cell its shape.</p>',
            ])],
            'tom' => [$sit('tom', 'organelle', [
                'essay' => ESSAYS['tom'], 'plain' => 'I looked at onion skin.', 'blank' => 'osmossis',
                'choice' => 'DNA', 'organelle' => 'the "mitochondria"',
            ])],
            'priya' => [$sit('priya', 'wall', ['essay' => ESSAYS['priya']], finish: false)],
        ];
        return ['id' => (int) $quiz->id, 'cmid' => (int) $quiz->cmid, 'name' => $quiz->name,
                'questions' => $questions, 'attempts' => $attempts];
    }

    /** The draw is forced so that tests know who got which question; the order is left to chance. */
    private function attempt(stdClass $quiz, array $questions, string $key, string $drawn, array $answers,
                             array $files = [], bool $finish = true): int {
        $student = $this->users[$key];
        act_as($student);
        // Moodle 5.0 looks a forced draw up under slot 1, wherever the random slot is.
        $forced = array_fill(1, count($questions), $questions[$drawn]);
        $id = $this->make->get_plugin_generator('mod_quiz')->create_attempt($quiz->id, $student->id, $forced)->id;
        $attempt = \mod_quiz\quiz_attempt::create($id);
        $post = ['slots' => implode(',', $attempt->get_slots())];
        foreach ($attempt->get_slots() as $slot) {
            $step = $attempt->get_question_attempt($slot);
            $question = $step->get_question();
            $name = array_search($question->id, $questions);
            $post[$step->get_control_field_name('sequencecheck')] = $step->get_sequence_check_count();
            if (!isset($answers[$name])) {
                continue;
            }
            $fields = ['answer' => $answers[$name]];
            if ($name === 'choice') {
                $choices = array_map(fn($id) => $question->answers[$id]->answer, $question->get_order($step));
                $fields = ['answer' => array_search($answers[$name], $choices)];
            } else if ($name === 'plain') {
                $fields += ['answerformat' => FORMAT_PLAIN, 'attachments' => upload($files)];
            } else if ($question instanceof qtype_essay_question) {
                $fields += ['answerformat' => FORMAT_HTML];
            }
            foreach ($fields as $field => $value) {
                $post[$step->get_qt_field_name($field)] = $value;
            }
        }
        $attempt->process_submitted_actions(time(), false, $post);
        if ($finish) {
            $attempt->process_submit(time(), false);
            $attempt->process_grade_submission(time());
        }
        act_as(get_admin());
        return $id;
    }
}

/** Does what an administrator and a teacher do after dynamic registration. */
function add_tool(int $course, string $client): int {
    global $DB;
    $type = $DB->get_record('lti_types', ['clientid' => $client], '*', MUST_EXIST);
    lti_set_state_for_type($type->id, LTI_TOOL_STATE_CONFIGURED);
    return (new testing_data_generator())->create_module('lti', [
        'course' => $course, 'name' => $type->name, 'typeid' => $type->id, 'toolurl' => '',
        // The generator's own key would become the launch's audience.
        'resourcekey' => '', 'password' => '',
        'launchcontainer' => LTI_LAUNCH_CONTAINER_DEFAULT,
        // Otherwise the activity brings a gradebook column of its own.
        'grade' => 0, 'instructorchoiceacceptgrades' => 0,
    ])->cmid;
}

act_as(get_admin());
// Moodle's notices would otherwise land in the middle of the JSON.
ob_start();
$result = $addtool ? add_tool((int) $argv[3], $argv[4]) : (new course_builder())->build();
fwrite(STDERR, ob_get_clean());
echo json_encode($result, JSON_PRETTY_PRINT | JSON_UNESCAPED_SLASHES | JSON_UNESCAPED_UNICODE), "\n";
