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
 * Callbacks that keep essaygrade's token to the courses that have its activity.
 *
 * @package    local_essaygrade
 * @copyright  2027 The essaygrade contributors
 * @license    https://www.gnu.org/copyleft/gpl.html GNU GPL v3 or later
 */

use local_essaygrade\account;
use local_essaygrade\reach;

/**
 * Brings the account's courses up to date before each of its calls. It overrides no function.
 *
 * Events would not do: a restore, a reset and a deferred deletion each skip some.
 *
 * @param stdClass $function The function that is about to run.
 * @param array $params Its parameters.
 * @return bool Always false, so that the function runs.
 */
function local_essaygrade_override_webservice_execution($function, $params) {
    if (account::is_current_user()) {
        reach::update();
    }
    return false;
}

/**
 * Turns the account away from other courses, even for a download or where guests may enter.
 *
 * @param stdClass|int|null $courseorid The course that is being entered.
 * @param bool|null $autologinguest Unused.
 * @param stdClass|cm_info|null $cm The activity that is being entered.
 */
function local_essaygrade_after_require_login($courseorid = null, $autologinguest = null, $cm = null) {
    if (!account::is_current_user()) {
        return;
    }
    $courseid = (int) ($cm->course ?? $courseorid->id ?? $courseorid ?? SITEID);
    if (($cm || ($courseid && $courseid != SITEID)) && !reach::courses($courseid)) {
        throw new require_login_exception('The course has no essaygrade activity');
    }
}
