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

namespace local_essaygrade\privacy;

use core_privacy\local\metadata\collection;
use core_privacy\local\metadata\provider as metadata_provider;
use core_privacy\local\request\approved_contextlist;
use core_privacy\local\request\approved_userlist;
use core_privacy\local\request\contextlist;
use core_privacy\local\request\core_userlist_provider;
use core_privacy\local\request\plugin\provider as request_provider;
use core_privacy\local\request\userlist;

/**
 * Says what goes to essaygrade. The plugin itself stores nothing about anyone.
 *
 * @package    local_essaygrade
 * @copyright  2027 The essaygrade contributors
 * @license    https://www.gnu.org/copyleft/gpl.html GNU GPL v3 or later
 */
class provider implements core_userlist_provider, metadata_provider, request_provider {
    /**
     * Describes the data that is sent.
     *
     * @param collection $collection The collection to add to.
     * @return collection
     */
    public static function get_metadata(collection $collection): collection {
        $fields = [];
        foreach (['userid', 'fullname', 'email', 'groups', 'answers', 'dates', 'grades'] as $field) {
            $fields[$field] = "privacy:metadata:essaygrade:$field";
        }
        $collection->add_external_location_link('essaygrade', $fields, 'privacy:metadata:essaygrade');
        return $collection->add_subsystem_link('core_question', [], 'privacy:metadata:core_question');
    }

    /**
     * Finds no context, since nothing is stored.
     *
     * @param int $userid The user.
     * @return contextlist
     */
    public static function get_contexts_for_userid(int $userid): contextlist {
        return new contextlist();
    }

    /**
     * Finds no user, since nothing is stored.
     *
     * @param userlist $userlist The list to add to.
     */
    public static function get_users_in_context(userlist $userlist) {
    }

    /**
     * Exports nothing. The quiz exports the marks and comments.
     *
     * @param approved_contextlist $contextlist The user and contexts.
     */
    public static function export_user_data(approved_contextlist $contextlist) {
    }

    /**
     * Has nothing to delete.
     *
     * @param \context $context The context.
     */
    public static function delete_data_for_all_users_in_context(\context $context) {
    }

    /**
     * Has nothing to delete.
     *
     * @param approved_contextlist $contextlist The user and contexts.
     */
    public static function delete_data_for_user(approved_contextlist $contextlist) {
    }

    /**
     * Has nothing to delete.
     *
     * @param approved_userlist $userlist The users and context.
     */
    public static function delete_data_for_users(approved_userlist $userlist) {
    }
}
