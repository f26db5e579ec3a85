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

/**
 * The plugin's functions, and the service that essaygrade's token is for.
 *
 * @package    local_essaygrade
 * @copyright  2027 The essaygrade contributors
 * @license    https://www.gnu.org/copyleft/gpl.html GNU GPL v3 or later
 */

defined('MOODLE_INTERNAL') || die();

$functions = [
    'local_essaygrade_get_quiz_attempts' => [
        'classname' => \local_essaygrade\external\get_quiz_attempts::class,
        'description' => 'Returns a page of students with their finished attempts at a quiz.',
        'type' => 'read',
        'capabilities' => 'local/essaygrade:exchange, mod/quiz:viewreports',
    ],
    'local_essaygrade_get_rubric_options' => [
        'classname' => \local_essaygrade\external\get_rubric_options::class,
        'description' => 'Tells how an assignment\'s rubric makes a grade.',
        'type' => 'read',
        'capabilities' => 'local/essaygrade:exchange, mod/assign:grade',
    ],
    'local_essaygrade_save_quiz_marks' => [
        'classname' => \local_essaygrade\external\save_quiz_marks::class,
        'description' => 'Saves the marks and comments of one student in a quiz: all of them, or none.',
        'type' => 'write',
        'capabilities' => 'local/essaygrade:exchange, mod/quiz:grade',
    ],
];

$services = [
    // A service's name must be unique, and a site may have made one called "essaygrade" by hand.
    'essaygrade (plugin)' => [
        'shortname' => 'local_essaygrade',
        'enabled' => 1,
        'restrictedusers' => 1,
        'downloadfiles' => 1,
        'uploadfiles' => 0,
        // Moodle passes over a function that its version lacks.
        'functions' => [
            'core_course_get_contents',
            'core_course_get_course_module_by_instance',
            'core_course_get_courses_by_field',
            'core_enrol_get_enrolled_users',
            'core_enrol_get_enrolled_users_with_capability',
            'core_grades_get_grade_tree',
            'core_grading_get_definitions',
            'core_grading_get_gradingform_instances',
            'core_group_get_activity_allowed_groups',
            'core_group_get_groupings',
            'core_user_get_course_user_profiles',
            'core_webservice_get_site_info',
            'gradereport_user_get_grade_items',
            'local_essaygrade_get_quiz_attempts',
            'local_essaygrade_get_rubric_options',
            'local_essaygrade_save_quiz_marks',
            'mod_assign_get_assignments',
            'mod_assign_get_grades',
            'mod_assign_get_participant',
            'mod_assign_get_submission_status',
            'mod_assign_get_submissions',
            'mod_assign_get_user_flags',
            'mod_assign_list_participants',
            'mod_assign_save_grade',
            'mod_quiz_get_attempt_review',
            'mod_quiz_get_overrides',
            'mod_quiz_get_quizzes_by_courses',
            'mod_quiz_get_user_attempts',
            'mod_quiz_get_user_quiz_attempts',
        ],
    ],
];
