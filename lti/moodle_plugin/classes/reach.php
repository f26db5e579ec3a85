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

namespace local_essaygrade;

use core\context\course;

/**
 * The courses that essaygrade's token reaches: those that have an essaygrade activity.
 *
 * @package    local_essaygrade
 * @copyright  2027 The essaygrade contributors
 * @license    https://www.gnu.org/copyleft/gpl.html GNU GPL v3 or later
 */
class reach {
    /**
     * Lists the courses that have the activity.
     *
     * @param int $courseid The only course to consider, or 0 for all.
     * @return int[]
     */
    public static function courses(int $courseid = 0): array {
        global $DB;
        $config = get_config('local_essaygrade');
        if (empty($config->typeid) || empty($config->site)) {
            return [];
        }
        // An activity restored from another site has no tool, and Moodle launches it by its address.
        $byaddress = $DB->sql_like('l.toolurl', ':address');
        $sql = "SELECT DISTINCT l.course
                  FROM {lti} l
                  JOIN {modules} m ON m.name = 'lti'
                  JOIN {course_modules} cm ON cm.module = m.id AND cm.instance = l.id
                 WHERE cm.deletioninprogress = 0
                       AND (l.typeid = :typeid OR (COALESCE(l.typeid, 0) = 0 AND $byaddress))";
        $params = ['typeid' => $config->typeid, 'address' => $DB->sql_like_escape("$config->site/lti/") . '%'];
        if ($courseid) {
            $sql .= ' AND l.course = :courseid';
            $params['courseid'] = $courseid;
        }
        return $DB->get_fieldset_sql($sql, $params);
    }

    /**
     * Gives the account its role in those courses, and takes it away in all others.
     */
    public static function update(): void {
        global $DB;
        $userid = (int) get_config('local_essaygrade', 'userid');
        $roleid = account::stored_id('courserole', 'role');
        if (!$roleid) {
            return;
        }
        $sql = "SELECT DISTINCT c.instanceid
                  FROM {role_assignments} ra
                  JOIN {context} c ON c.id = ra.contextid AND c.contextlevel = ?
                 WHERE ra.roleid = ? AND ra.userid = ?";
        $held = $DB->get_fieldset_sql($sql, [CONTEXT_COURSE, $roleid, $userid]);
        $wanted = self::courses();
        $gained = array_diff($wanted, $held);
        $lost = array_diff($held, $wanted);
        foreach ($gained as $courseid) {
            role_assign($roleid, $userid, course::instance($courseid)->id, 'local_essaygrade');
        }
        foreach ($lost as $courseid) {
            role_unassign_all(['roleid' => $roleid, 'userid' => $userid, 'contextid' => course::instance($courseid)->id]);
        }
        if (($gained || $lost) && account::is_current_user()) {
            reload_all_capabilities();
        }
    }
}
