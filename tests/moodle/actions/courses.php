<?php
// Courses, their people and their groups.

namespace actions;

/** `$people` are as people() takes them. */
function course(array $people, string $password): array {
    global $DB;
    // A tour would cover the page in a browser test.
    $DB->set_field('tool_usertours_tours', 'enabled', 0);
    \cache_helper::purge_by_definition('tool_usertours', 'tourdata');
    $run = bin2hex(random_bytes(3));
    $course = make()->create_course(['fullname' => "Cell Biology $run", 'shortname' => "BIO-$run", 'numsections' => 1]);
    return ['id' => (int) $course->id, 'users' => people($course->id, $people, $password)];
}

/** `$people` has each one's first name, last name and role, which may be "admin". */
function people(int $course, array $people, string $password): array {
    global $CFG, $DB;
    $run = bin2hex(random_bytes(3));
    $hash = password_hash($password, PASSWORD_BCRYPT, ['cost' => 4]);
    $users = [];
    foreach ($people as $key => [$first, $last, $role]) {
        $user = make()->create_user([
            'username' => "$key-$run", 'firstname' => $first, 'lastname' => $last, 'email' => "$key-$run@example.com",
        ]);
        $DB->set_field('user', 'password', $hash, ['id' => $user->id]);
        if ($role === 'admin') {
            set_config('siteadmins', "$CFG->siteadmins,$user->id");
        } else {
            make()->enrol_user($user->id, $course, $role);
        }
        $users[$key] = ['id' => (int) $user->id, 'username' => $user->username, 'name' => fullname($user)];
    }
    return $users;
}

/** It becomes their only role in the course, and enrols them if need be. */
function set_role(int $course, array $users, string $role): void {
    foreach ($users as $user) {
        role_unassign_all(['userid' => $user, 'contextid' => \context_course::instance($course)->id]);
        make()->enrol_user($user, $course, $role);
    }
}

function group(int $course, string $name, array $members): int {
    $group = make()->create_group(['courseid' => $course, 'name' => $name]);
    foreach ($members as $member) {
        groups_add_member($group, $member);
    }
    return $group->id;
}

function leave_group(int $group, int $user): void {
    global $CFG;
    require_once("$CFG->dirroot/group/lib.php");
    groups_remove_member($group, $user);
}

/** By backup and restore, as "Copy course" does it: without its people and their work. */
function copy_course(int $course): int {
    global $CFG;
    require_once("$CFG->dirroot/course/externallib.php");
    $name = 'Copy ' . bin2hex(random_bytes(3));
    return \core_course_external::duplicate_course($course, $name, $name, get_course($course)->category, 1,
        [['name' => 'users', 'value' => 0]])['id'];
}

/** "Reset course" for a new class: the students go, with their work and their grades. */
function reset_course(int $course): void {
    global $DB;
    reset_course_userdata((object) [
        'id' => $course, 'unenrol_users' => [$DB->get_field('role', 'id', ['shortname' => 'student'])],
        'reset_quiz_attempts' => 1, 'reset_assign_submissions' => 1, 'reset_gradebook_grades' => 1,
    ]);
}

/** As a teacher does it: with the recycle bin on, it stays until cron runs. */
function delete_activity(int $cmid): void {
    course_delete_module($cmid, true);
}

function rows(string $sql, array $params = []): array {
    global $DB;
    return iterator_to_array($DB->get_recordset_sql($sql, $params), false);
}

function update(string $table, array $record): void {
    global $DB;
    $DB->update_record($table, $record);
}
