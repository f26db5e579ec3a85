"""A course in a real Moodle, connected to the site in this process."""

from decimal import Decimal
from types import SimpleNamespace
from urllib.parse import urlencode, urlsplit

from django.conf import settings
from django.test import Client
from django.urls import reverse

from essaygrade.core.encryption import decrypt
from essaygrade.grading.decisions.marks import mark_answers
from lti.models import CourseLink, Platform
from tests.moodle.moodle import Person
from tests.support.clients.pages import text_of
from tests.support.clients.school import (
    School,
    _reuse_keys,
    administrator,
    answers_of,
    browser,
    invitation,
    page_text,
)


class RealSchool(School):
    """It has the steps of the simulated school: pull, mark, preview, release and the rest."""

    is_moodle = True

    def __init__(self, moodle, *, plugin):
        self.lms, self.admin, self.course = moodle, administrator(), moodle.add_course()
        vars(self).update({key: one for key, one in vars(self.course).items() if key != "admin"})
        _reuse_keys()
        moodle.do("forget_tools")
        if plugin:
            self.connect_plugin()
        else:
            self._connect_by_hand()
        self.enter(self.id, moodle.do("add_tool", course=self.id, client=self.platform.client_id))

    def enter(self, course, tool):
        """From now on this is the course, and this its essaygrade activity."""
        self.id = self.course.id = course
        self.course.tool = tool
        self.teacher = self.launch(self.tess)
        self.ours = CourseLink.objects.get(context_id=course).course

    def do(self, action, **arguments):
        return self.lms.do(action, course=self.id, **arguments)

    def enrol(self, *names, role="student"):
        people = {name.split()[0].lower(): (*name.split(), role) for name in names}
        made = self.do("people", people=people, password=self.lms.password)
        return [Person(**user) for user in made.values()]

    def connect_plugin(self):
        self.lms.install_plugin(lambda: self.admin.get(reverse("moodle-plugin")).content)
        self.invitation = invitation(self.admin)
        said = self.lms.paste(self.course.admin, self.invitation)
        assert "Moodle and essaygrade are connected" in said, said
        self.platform = Platform.objects.get()

    def _connect_by_hand(self):
        params = self.lms.registration_params(self.course.admin, invitation(self.admin))
        response = browser().get(f"{reverse('lti-register')}?{urlencode(params)}")
        assert response.status_code == 200, page_text(response)
        self.platform = Platform.objects.get()
        self.lms.do("activate_tool", client=self.platform.client_id)
        self.configure(api_secret=self.lms.token_by_hand())

    def launch(self, person, course=None, client=None):
        """At the address that Moodle has registered, port and all."""
        client = client or Client(HTTP_HOST=urlsplit(settings.SITE_URL).netloc)
        return super().launch(person, course, client)

    @property
    def token(self):
        return decrypt(Platform.objects.get().encrypted_api_secret)

    def add_quiz(self, questions, name="Quiz", **more):
        made = self.lms.do("quiz", course=self.id, name=name, questions=questions, **more)
        return SimpleNamespace(**made)

    def attempt(self, quiz, person, answers, **more):
        return self.lms.do("attempt", quiz=quiz.id, user=person, answers=answers, **more)

    def add_assignment(self, *authors, name="Essay", **settings):
        """Out of 20."""
        typed = [{"user": one, "text": f"Water leaves, says {one.name}."} for one in authors]
        made = self.do("assignment", name=name, settings=settings, submissions=typed)
        return SimpleNamespace(**made)

    def mark_texts(self, assessment, points):
        """`points` are by the answers' text."""
        grader = self.ours.memberships.filter(role="instructor").first().user
        for answer in answers_of(assessment).filter(text__in=points):
            mark_answers(grader, answer.question, [answer.pk], Decimal(points[answer.text]))

    def release_quiz(self, assessment, overwrite=()):
        """Doing first what the page asks for in a default gradebook, if it asks for anything."""
        page = self.preview(assessment)
        if page.steps:
            if page.page.select_one("#steps [name=column]"):
                page.make_column()
            self.do("weigh", item=assessment.title, weight=0)
            page = self.preview(assessment).confirm_steps()
        assert page.steps == []
        return page.send(overwrite, arranged=False)

    def total(self, person):
        return self.grades(person)["Course total"]

    def feedback(self, person, assignment):
        """What the assignment's own page tells them of their grade."""
        page = self.lms.page(person, f"/mod/assign/view.php?id={assignment.cmid}")
        assert page.select_one(".submissionstatustable"), text_of(page)
        return " ".join(map(text_of, page.select(".feedback")))

    def grades(self, person):
        return self.lms.grades(person, self.course)
