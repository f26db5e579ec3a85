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
 * The page on which an administrator pastes essaygrade's invitation.
 *
 * @package    local_essaygrade
 * @copyright  2027 The essaygrade contributors
 * @license    https://www.gnu.org/copyleft/gpl.html GNU GPL v3 or later
 */

use core\output\notification;
use local_essaygrade\connection;
use local_essaygrade\form\invitation_form;

require(__DIR__ . '/../../config.php');
require_once($CFG->libdir . '/adminlib.php');

admin_externalpage_setup('local_essaygrade');

$form = new invitation_form();
$problem = '';
if ($data = $form->get_data()) {
    try {
        connection::connect($data->invitation);
        redirect($PAGE->url, get_string('connected', 'local_essaygrade'), null, notification::NOTIFY_SUCCESS);
    } catch (moodle_exception $exception) {
        if ($exception->module !== 'local_essaygrade') {
            throw $exception;
        }
        $problem = get_string($exception->errorcode, 'local_essaygrade', s($exception->a));
    }
}

echo $OUTPUT->header();
echo $OUTPUT->heading(get_string('pluginname', 'local_essaygrade'));
if ($problem) {
    echo $OUTPUT->notification($problem, notification::NOTIFY_ERROR, false);
}
if ($site = connection::site()) {
    echo html_writer::tag('p', get_string('connectedto', 'local_essaygrade', s($site)));
    echo html_writer::tag('p', html_writer::link("$site/lti/platforms/", get_string('check', 'local_essaygrade')));
}
echo html_writer::tag('p', get_string('whatconnectingdoes', 'local_essaygrade'));
$form->display();
echo $OUTPUT->footer();
