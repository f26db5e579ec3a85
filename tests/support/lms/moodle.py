"""A fake Moodle 5, which follows what a real one did with the course in tests/moodle."""

import time
from collections import defaultdict
from urllib.parse import urlsplit

from .advantage import timestamp
from .messages import Refusal, Reply, with_query
from .moodle_assign import Assignment, Cell
from .moodle_assign_api import AssignFunctions
from .moodle_course_api import CourseFunctions
from .moodle_gradebook import GradebookFunctions
from .moodle_grading import GradingFunctions
from .moodle_members import Members
from .moodle_plugin import Plugin
from .moodle_quiz import Quiz
from .moodle_rest import Rest
from .platform import Platform
from .records import MEMBERSHIP, TOOL_CONFIGURATION

SERVICES = "/mod/lti/services.php"


class Moodle(
    AssignFunctions, CourseFunctions, GradebookFunctions, GradingFunctions, Rest, Platform
):
    PRODUCT = "moodle"
    CONFIGURATION_PATH = "/mod/lti/openid-configuration.php"
    REGISTRATION_PATH = "/mod/lti/openid-registration.php"
    AUTH_PATH = "/mod/lti/auth.php"
    KEYS_PATH = "/mod/lti/certs.php"
    TOKEN_PATH = "/mod/lti/token.php"
    MEMBERS_PATH = f"{SERVICES}/CourseSection/:course_id/bindings/1/memberships"
    LINE_ITEMS_PATH = f"{SERVICES}/:course_id/lineitems"
    LINE_ITEM_PATH = f"{LINE_ITEMS_PATH}/:item_id/lineitem"
    # "ta" is the non-editing teacher, whom a launch does not tell from a teacher.
    ROLES = Platform.ROLES | {"ta": [f"{MEMBERSHIP}#Instructor"]}
    reaches_tool = True  # False: Moodle's own address policy blocks the tool's keys

    def __init__(self, **platform):
        super().__init__(**platform)
        self.assignments, self.quizzes, self.attempts = {}, {}, {}
        self.pending = set()
        self._people = {}
        self._columns = defaultdict(lambda: defaultdict(Cell))
        self.account = self._people[0] = self.add_person("Essay Grader")  # user 0 means "me"
        self.add_rest()
        self.add_gradebook()

    def add_person(self, *args, **kwargs):
        person = super().add_person(*args, **kwargs)
        self._people[person.id] = person
        return person

    def person(self, id):
        return self.record(self._people, id)

    def add_assignment(self, course, name="Essay", **settings):
        assignment = Assignment(self, course, name, **settings)
        self.assignments[assignment.id] = assignment
        return assignment

    def add_quiz(self, course, slots, name="Quiz", **settings):
        quiz = Quiz(self, course, slots, name, **settings)
        self.quizzes[quiz.id] = quiz
        return quiz

    def column(self, item):
        """The gradebook's cells for one of the tool's line items, by person."""
        return self._columns[item]

    def activate(self):
        """What the administrator does after dynamic registration."""
        self.pending.clear()

    def register(self, request):
        details = request.json.get(TOOL_CONFIGURATION, {})
        if not details.get("domain"):
            raise Refusal(400, "missing_domain")
        domain = details["domain"].split("//")[-1].split("/")[0]
        if domain != urlsplit(details.get("target_link_uri", "")).netloc:
            raise Refusal(400, "domain_targetlinkuri_mismatch")
        reply = super().register(request)
        self.pending.add(self.tool)
        return reply

    def login_params(self, launch, hint):
        assert launch.tool not in self.pending, "The tool is pending until activate() is called"
        return super().login_params(launch, hint)

    def variables(self, launch):
        return super().variables(launch) | {"$Person.name.full": launch.person.name}

    def grant_token(self, request):
        if not self.reaches_tool:
            return Reply("<!DOCTYPE html><title>Error</title>", 404)
        return super().grant_token(request)

    def service_url(self, path, tool, course, item=None):
        url = super().service_url(path, tool, course, item)
        return url if path == self.MEMBERS_PATH else with_query(url, type_id=tool.deployment_id)

    def member(self, request, tool, course, person):
        role = "Instructor" if course.roles[person] == "teacher" else "Learner"
        return super().member(request, tool, course, person) | {"roles": [role]}

    def post_score(self, request, **segments):
        if request.headers.get("Content-Type") != "application/vnd.ims.lis.v1.score+json":
            raise Refusal(400, {"status": 400, "reason": "No handler found"})
        return super().post_score(request, **segments)

    def scored_student(self, course, user_id):
        try:
            return super().scored_student(course, user_id)
        except Refusal:
            raise Refusal(400, []) from None

    def accept_score(self, item, person, score):
        cell, given = self.column(item)[person], score.get("scoreGiven")
        if given is not None and score.get("scoreMaximum") is None:
            raise Refusal(400, [])
        if int(timestamp(score)) <= cell.modified:
            raise Refusal(409, [])
        cell.value, cell.feedback, cell.modified = (
            None,
            score.get("comment") or "",
            int(time.time()),
        )
        if given is not None and score["gradingProgress"] == "FullyGraded":
            maximum = item.fields["scoreMaximum"]
            scaled = given * maximum / (score["scoreMaximum"] or maximum)
            cell.value = round(min(max(scaled, 0), maximum), 5)
            cell.modified = int(timestamp(score))
        return Reply()

    def result(self, item, person):
        cell, result = self.column(item)[person], super().result(item, person)
        if cell.value is None:
            return {key: result[key] for key in ("id", "scoreOf", "userId")}
        when = time.strftime("%Y-%m-%dT%H:%M:%S+00:00", time.gmtime(cell.modified))
        result |= {"resultScore": cell.value, "resultMaximum": item.fields["scoreMaximum"]}
        return result | {"comment": cell.feedback or None, "timestamp": when}


class FakeMoodle(Members, Plugin, Moodle):
    pass
