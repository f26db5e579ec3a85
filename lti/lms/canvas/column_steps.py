"""What an instructor does in Canvas so that the course total counts a piece of work once."""

from collections.abc import Mapping

from django.utils.translation import gettext as _

from lti.lms.canvas.replies import Assignment
from lti.lms.gradebook import Step


def steps_to_column(
    label: str, column: Assignment | None, activity: Assignment | None, groups: Mapping[str, str]
) -> list[Step]:
    """`column` is None if it is not made or cannot be seen. `groups` are names by ID, if known."""
    if activity is None:
        steps = _for_a_file(label, groups.get(column.assignment_group_id or "") if column else None)
    elif activity.points_possible:
        steps = [_same_group(label, column, activity, groups), _leave_out(activity.name, activity)]
    else:
        # The activity adds no points to the total, so neither may the column.
        steps = [_leave_out(label, column)]
    if column and column.omit_from_final_grade and activity and activity.points_possible:
        steps.append(_count(column))
    if activity and (activity.post_manually or activity.moderated_grading):
        text = _(
            "Canvas holds back the grades of “%(activity)s”. To hold these back too, open the menu "
            "of “%(column)s” in Grades, and set its “Grade Posting Policy” to “Manually”."
        )
        names = {"activity": activity.name, "column": label}
        steps.append(Step(text % names, column.post_manually if column else None))
    if column and not column.published:
        steps.append(Step(_("In Assignments, publish “%(column)s”.") % {"column": label}, False))
    return steps


def steps_to_activity(label: str, column: Assignment | None, activity: Assignment) -> list[Step]:
    # The column stays while any student's grade has yet to move.
    return [_count(activity), _leave_out(label, column)]


def _for_a_file(label: str, group: str | None) -> list[Step]:
    move = _("In Assignments, edit “%(column)s” and choose the “Assignment Group” it counts in.")
    now = _("It is in “%(group)s” now.") % {"group": group} if group else ""
    other = _(
        "If Canvas has another assignment or quiz for the same work, edit that one and tick “Do "
        "not count this assignment towards the final grade”."
    )
    return [Step(f"{move % {'column': label}} {now}".strip()), Step(other)]


def _same_group(
    label: str, column: Assignment | None, activity: Assignment, groups: Mapping[str, str]
) -> Step:
    group = groups.get(activity.assignment_group_id or "")
    text = (
        _("In Assignments, edit “%(column)s” and set its “Assignment Group” to “%(group)s”.")
        if group
        else _(
            "In Assignments, edit “%(column)s” and give it the same “Assignment Group” as "
            "“%(activity)s”."
        )
    )
    is_done = column.assignment_group_id == activity.assignment_group_id if column else None
    return Step(text % {"column": label, "group": group, "activity": activity.name}, is_done)


def _leave_out(name: str, assignment: Assignment | None) -> Step:
    text = _(
        "In Assignments, edit “%(name)s” and tick “Do not count this assignment towards the final "
        "grade”."
    )
    return Step(text % {"name": name}, assignment.omit_from_final_grade if assignment else None)


def _count(assignment: Assignment) -> Step:
    text = _(
        "In Assignments, edit “%(name)s” and untick “Do not count this assignment towards the "
        "final grade”."
    )
    return Step(text % {"name": assignment.name}, not assignment.omit_from_final_grade)
