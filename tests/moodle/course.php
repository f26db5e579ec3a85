<?php
// Fills and inspects a throwaway Moodle 5, already installed, for the tests that need a real one.
//
//   php course.php /path/to/moodle ACTION < ARGUMENTS.json
//
// An action is a function of the namespace `actions`, in any file of that folder. It takes the JSON's
// fields by name, runs as the administrator, and its result is printed last, as JSON.
//
// Never point it at a site in use: it turns on web services and adds administrators.
// The people are invented and their work is model-written.

define('CLI_SCRIPT', true);
if ($argc !== 3 || !is_file("$argv[1]/config.php")) {
    fwrite(STDERR, "Usage: php course.php /path/to/moodle ACTION < ARGUMENTS.json\n");
    exit(2);
}
require("$argv[1]/config.php");
$CFG->debugdisplay = 1;
foreach (['lib/testing/classes/util', 'lib/testing/generator/lib', 'course/lib', 'mod/assign/locallib',
          'mod/lti/locallib', 'mod/quiz/locallib', 'webservice/lib'] as $library) {
    require_once("$CFG->dirroot/$library.php");
}
foreach (glob(__DIR__ . '/actions/*.php') as $file) {
    require($file);
}

function make(): testing_data_generator {
    static $generator;
    return $generator ??= new testing_data_generator();
}

/** A user's ID, or nothing for the administrator. */
function act_as(?int $user = null): void {
    \core\session\manager::set_user($user ? core_user::get_user($user) : get_admin());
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

act_as();
// Moodle's notices would otherwise land in the middle of the JSON.
ob_start();
$result = ("actions\\$argv[2]")(...json_decode(stream_get_contents(STDIN), true));
fwrite(STDERR, ob_get_clean());
echo "\n", json_encode($result, JSON_UNESCAPED_SLASHES | JSON_UNESCAPED_UNICODE), "\n";
