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
 * English strings.
 *
 * @package    local_essaygrade
 * @copyright  2027 The essaygrade contributors
 * @license    https://www.gnu.org/copyleft/gpl.html GNU GPL v3 or later
 */

defined('MOODLE_INTERNAL') || die();

$string['accountlastname'] = 'Service';
$string['busy'] = 'Other marks are being saved for this student. Try again.';
$string['check'] = 'Check the connection in essaygrade';
$string['connect'] = 'Connect';
$string['connected'] = 'Moodle and essaygrade are connected.';
$string['connectedto'] = 'This site is connected to {$a}. Teachers find essaygrade in the activity chooser.';
$string['courserole'] = 'essaygrade in a course';
$string['courserole_desc'] = 'Lets essaygrade read work and save grades. The plugin gives it in each course that has an essaygrade activity.';
$string['essaygrade:exchange'] = 'Read quiz attempts for essaygrade, and save marks in their graders\' names';
$string['gradelocked'] = 'This grade is locked or overridden in the gradebook.';
$string['invitation'] = 'Invitation link';
$string['invitation_help'] = 'An administrator of essaygrade makes it on the page "LMS connections". It works once.';
$string['markoutofrange'] = 'The mark for question {$a->number} must be from {$a->min} to {$a->max}.';
$string['nograder'] = 'Neither the person who gave a mark nor the one who released it may grade this student\'s quiz in Moodle.';
$string['notaninvitation'] = 'This is not an invitation link from essaygrade. Copy the whole link.';
$string['pluginname'] = 'essaygrade';
$string['privacy:metadata:core_question'] = 'Marks and comments from essaygrade are stored in the quiz attempt, in the name of the person who gave them.';
$string['privacy:metadata:essaygrade'] = 'The essaygrade site that an administrator has connected reads work from courses that have an essaygrade activity, so that teachers can grade it there.';
$string['privacy:metadata:essaygrade:answers'] = 'The user\'s quiz answers and assignment submissions, with their files.';
$string['privacy:metadata:essaygrade:dates'] = 'When the work was handed in, and any extension that the user has.';
$string['privacy:metadata:essaygrade:email'] = 'The user\'s email address.';
$string['privacy:metadata:essaygrade:fullname'] = 'The user\'s name.';
$string['privacy:metadata:essaygrade:grades'] = 'The user\'s marks, grades and feedback.';
$string['privacy:metadata:essaygrade:groups'] = 'The user\'s roles and groups in the course.';
$string['privacy:metadata:essaygrade:userid'] = 'The user\'s ID.';
$string['refused'] = 'essaygrade said: {$a}';
$string['siterole'] = 'essaygrade web service';
$string['siterole_desc'] = 'Lets essaygrade use the REST protocol, and nothing more.';
$string['unexpectedreply'] = 'That address did not answer as essaygrade does (status {$a}). Check the link, and that essaygrade is up to date.';
$string['unreachable'] = 'Moodle could not reach essaygrade: {$a} If essaygrade is on a private address or an unusual port, both "cURL blocked hosts list" and "cURL allowed ports list" must admit it, under HTTP security.';
$string['whatconnectingdoes'] = 'Connecting turns on web services and the REST protocol, makes an account for essaygrade, and adds essaygrade to the activity chooser. That account can read work and save grades only in courses to which a teacher has added an essaygrade activity.';
