"""Who teaches a Moodle course, and whose work each of them may see there."""

FUNCTIONS = (
    "core_course_get_course_module_by_instance",
    "core_course_get_courses_by_field",
    "core_enrol_get_enrolled_users",
    "core_enrol_get_enrolled_users_with_capability",
    "core_group_get_activity_allowed_groups",
    "core_group_get_groupings",
    "mod_assign_get_user_flags",
)
CAPABILITIES = (
    "moodle/course:enrolreview",
    # Moodle asks for it before it tells of another user's groups. No function here changes one.
    "moodle/course:managegroups",
    "moodle/course:viewhiddengroups",
    "moodle/course:viewparticipants",
    "moodle/role:review",
    "moodle/site:accessallgroups",
    "moodle/user:viewdetails",
)
