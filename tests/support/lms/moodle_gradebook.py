"""Moodle's gradebook: its categories and weights, and the web services that tell of them."""

import json
from collections import defaultdict
from dataclasses import dataclass

from .moodle_assign import Cell
from .moodle_rest import function


@dataclass(eq=False)
class Category:
    id: int
    name: str
    hidden: bool = False
    counts: bool = True  # False: its grade type is "None"


@dataclass
class Place:
    """Where an activity or one of the tool's line items is in the gradebook."""

    category: Category | None = None
    weight: float = 1


class GradebookFunctions:
    def add_gradebook(self):
        self.categories = defaultdict(list)  # course: those under its own
        self.places = defaultdict(Place)
        self.without_gradebook = set()  # courses with "Show gradebook to students" off

    def add_category(self, course, name, **settings):
        self.categories[course].append(Category(self.next_id(), name, **settings))
        return self.categories[course][-1]

    @function
    def core_course_get_courses_by_field(self, field: str = "", value: str = ""):
        courses = [
            {"id": course.id, "visible": 1, "showgrades": int(course not in self.without_gradebook)}
            for course in self.courses
            if (field, value) == ("id", str(course.id)) and self.can()
        ]
        return {"courses": courses, "warnings": []}

    @function
    def core_grades_get_grade_tree(self, courseid: int):
        """Less the items in each category. Moodle sends it as JSON inside a string."""
        course = self._graded_course(courseid)
        children = [
            {"id": str(one.id), "name": one.name, "iscategory": True, "children": None}
            for one in self.categories[course]
        ]
        top = {"id": str(course.id), "name": course.title, "iscategory": True, "children": children}
        return json.dumps(json.dumps(top))

    @function
    def gradereport_user_get_grade_items(self, courseid: int, userid: int = 0, groupid: int = 0):
        course = self._graded_course(courseid)
        reports = [
            {"userid": one.id, "userfullname": one.name, "gradeitems": self._items(course, one)}
            for one in ([self.person(userid)] if userid else course.students)
        ]
        return {"usergrades": reports, "warnings": []}

    def _graded_course(self, courseid):
        self.require("gradereport/user:view", "moodle/grade:viewall")
        return self.record({course.id: course for course in self.courses}, courseid)

    def _items(self, course, person):
        rows = [(a, "assign", a.gradebook[person]) for a in self.assignments.values()]
        rows += [(quiz, "quiz", quiz.cell(person)) for quiz in self.quizzes.values()]
        items = [
            _item(one.cmid, one.name, "mod", abs(one.maximum), cell)
            | {"itemmodule": module, "iteminstance": one.id, "itemnumber": 0, "cmid": one.cmid}
            | self._placed(course, one, cell)
            for one, module, cell in rows
            if one.course is course and one.maximum
        ]
        for column in course.line_items:
            name, maximum = column.fields["label"], column.fields["scoreMaximum"]
            cell = self.column(column)[person]
            items.append(
                _item(column.id, name, "manual", maximum, cell) | self._placed(course, column, cell)
            )
        for one in self.categories[course]:
            total = _item(one.id, None, "category", 100, Cell(hidden=one.hidden))
            items += [total | {"iteminstance": one.id}] * one.counts
        return [*items, _item(course.id, None, "course", 100, Cell()) | {"iteminstance": course.id}]

    def _placed(self, course, owner, cell):
        """A weight is told only where there is a grade. Here it is not made a share of 1."""
        place = self.places[owner]
        told = {"weightraw": 0, "status": "novalue"} if cell.value is None else {}
        return {"categoryid": (place.category or course).id, "weightraw": place.weight} | told


def _item(id, name, kind, maximum, cell):
    return (
        {"id": id, "itemname": name, "itemtype": kind, "itemmodule": None, "iteminstance": None}
        | {"itemnumber": None, "categoryid": None}
        | {"graderaw": cell.value, "grademax": maximum, "feedback": cell.feedback, "locked": False}
        | {"gradeishidden": cell.hidden, "gradehiddenbydate": False, "gradeislocked": cell.locked}
        | {"gradeisoverridden": cell.overridden, "gradedategraded": cell.modified or None}
    )
