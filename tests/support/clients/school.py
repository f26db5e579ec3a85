"""A fake LMS connected to the site in this process, used through the site's own pages."""

from decimal import Decimal
from urllib.parse import urlencode

from django.test import Client
from django.urls import reverse

from essaygrade.answers.models import Answer, Assessment
from essaygrade.courses.models import User
from essaygrade.grading.decisions.marks import mark_answers
from essaygrade.jobs.models import Job, State
from essaygrade.jobs.tasks import run_job
from lti.lms.canvas.oauth import SCOPES
from lti.models import CourseLink, Platform, SigningKey
from lti.protocol.keys import public_keyset
from tests.support.clients.pages import form_values, html, submit, text_of

# Django's own "testserver" is not a host name that a URL field accepts.
SITE = "http://localhost"


def browser():
    return Client(SERVER_NAME="localhost")


def run_lms_jobs():
    """All but the analyses, which these tests do not need."""
    waiting = Job.objects.filter(state=State.QUEUED).exclude(kind="analysis").order_by("pk")
    for job in waiting:
        run_job(job.pk)


def administrator():
    client = browser()
    client.force_login(User.objects.get_or_create(username="admin", is_staff=True)[0])
    return client


def invitation(admin, private_network=True):
    page = html(
        admin.post(reverse("platforms"), {"private_network": "on"} if private_network else {})
    )
    return page.select_one("#invitation")["value"]


def page_text(response):
    return text_of(html(response).main)


_keys = []


def _reuse_keys():
    """Generating them would be most of each test's time."""
    if not SigningKey.objects.exists():
        SigningKey.objects.bulk_create(SigningKey(**values) for values in _keys)
    public_keyset()
    _keys[:] = SigningKey.objects.values("encrypted_private_key", "public_key")


class School:
    def __init__(self, lms, api=True):
        self.lms, self.admin = lms, administrator()
        _reuse_keys()
        response = browser().get(f"{invitation(self.admin)}&{urlencode(lms.registration_params())}")
        assert response.status_code == 200, page_text(response)
        self.publish_keys()
        self.platform = Platform.objects.get(client_id=lms.tool.client_id)
        self.is_moodle = lms.PRODUCT == "moodle"
        if self.is_moodle:
            lms.activate()
        if api and self.is_moodle:
            self.configure(api_secret=lms.token)
        elif api:
            self.api_key = lms.add_api_key(SITE + reverse("canvas-authorised"), SCOPES)
            self.configure(api_client_id=self.api_key.client_id, api_secret=self.api_key.secret)
        self.course = lms.add_course()
        self.tess = lms.add_person("Tess Teacher", self.course, "teacher")
        self.ada, self.ben, self.cy = self.enrol("Ada Okafor", "Ben O'Neil-García", "Cy Mei Chen")
        self.teacher = self.launch(self.tess)
        self.ours = CourseLink.objects.get(
            deployment__platform=self.platform, context_id=self.course.context_id
        ).course
        if api and not self.is_moodle:
            assert self.allow().status_code == 200

    def publish_keys(self):
        """The LMS's thread cannot see this test's transaction, so it is handed the keys."""
        keys = public_keyset()
        self.lms.tool.jwks = lambda: keys

    def configure(self, **changes):
        url = reverse("platform", args=[self.platform.pk])
        values = form_values(html(self.admin.get(url)).select_one("main form")) | changes
        response = self.admin.post(url, values)
        assert response.status_code == 302, page_text(response)

    def check(self):
        """The connection check, as {subject: (verdict, detail)}."""
        page = html(self.admin.post(reverse("check-platform", args=[self.platform.pk])))
        rows = ([text_of(cell) for cell in row.select("th, td")] for row in page.select("tr"))
        return {subject: (verdict, detail) for subject, verdict, detail in rows}

    def enrol(self, *names):
        return [self.lms.add_person(name, self.course) for name in names]

    def launch(self, person, course=None, client=None, **options):
        client = client or browser()
        login = client.post("/lti/login", self.lms.login(person, course or self.course, **options))
        client.landing = client.post(*self.lms.launch_form(login.url), follow=True)
        run_lms_jobs()
        return client

    def allow(self, **answer):
        link = html(self.teacher.get(self.url("activities"))).select_one("a[target=_blank]")
        return browser().get(self.lms.authorize(link["href"], **answer))

    def submit(self, assignment, person, text="", **more):
        if self.is_moodle:
            return assignment.submit(person, text, **more)
        return self.lms.submit(assignment, person, text or None, **more)

    def url(self, name, *rest):
        return reverse(name, args=[self.ours.pk, *rest])

    def home(self):
        return page_text(self.teacher.get(self.url("course")))

    def pull(self, title, into=None):
        page = html(self.teacher.get(self.url("activities")))
        button = page.select_one(f'button[aria-label="Pull {title}"]')
        assert button, text_of(page.main)
        values = form_values(button.find_parent("form")) | {"into": into.pk if into else ""}
        self.response = self.teacher.post(self.url("pull"), values, follow=True)
        run_lms_jobs()
        return into or Assessment.objects.filter(course=self.ours, title=title).first()

    def take_resubmissions(self, assessment):
        url = self.url("pull-again", assessment.pk)
        self.teacher.post(url, form_values(html(self.teacher.get(url)).select_one("main form")))
        run_lms_jobs()

    def mark(self, assessment, person, points, feedback="", question=""):
        """Every answer of theirs whose question has these words."""
        answers = answers_of(assessment).filter(
            student__people__subject=person.sub, question__text__contains=question
        )
        assert answers
        grader = self.ours.memberships.filter(role="instructor").first().user
        for answer in answers:
            mark_answers(grader, answer.question, [answer.pk], Decimal(str(points)), feedback)

    def preview(self, assessment):
        self.teacher.post(self.url("preview-release", assessment.pk))
        run_lms_jobs()
        return ReleasePage(self, assessment)

    def release(self, assessment, state=None):
        page = self.preview(assessment)
        return (page.choose_state(state) if state else page).send()

    def match(self, assessment, changes=None):
        """Confirm what is proposed, changing the rows with these labels."""
        url = self.url("match", assessment.pk)
        form = html(self.teacher.get(url)).select_one("main form")
        fields = {text_of(label): label["for"] for label in form.select("label")}
        changed = {fields[label]: value for label, value in (changes or {}).items()}
        return page_text(self.teacher.post(url, form_values(form) | changed, follow=True))

    def seen_by(self, person):
        return page_text(self.launch(person).landing)


def answers_of(assessment):
    return Answer.objects.filter(question__assessment=assessment, is_current=True)


def texts(assessment):
    return {str(answer.student): answer.text for answer in answers_of(assessment)}


class ReleasePage:
    def __init__(self, school, assessment):
        self.school, self.assessment = school, assessment
        self.page = html(school.teacher.get(school.url("release", assessment.pk)))
        self.text = text_of(self.page.main)
        self._rows = {text_of(row.th): row for row in self.page.select(".deliveries tbody tr")}

    @property
    def states(self):
        return {label: text_of(row.select("td")[1].span) for label, row in self._rows.items()}

    def state(self, person):
        assert person.name in self.states, self.text
        return self.states[person.name]

    def row(self, person):
        assert person.name in self._rows, self.text
        return text_of(self._rows[person.name])

    @property
    def steps(self):
        return [text_of(step) for step in self.page.select("#steps li")]

    def _post(self, route, values):
        self.school.teacher.post(self.school.url(route, self.assessment.pk), values)
        run_lms_jobs()
        return ReleasePage(self.school, self.assessment)

    def choose_state(self, state):
        return self._post("preview-release", {"state": state})

    def make_column(self):
        return self._post("arrange-release", {"column": "make"})

    def confirm_steps(self, otherwise=False):
        return self._post("arrange-release", {"otherwise": "on"} if otherwise else {})

    def send(self, overwrite=(), arranged=True):
        if guessed := self.page.select_one("#guessed"):
            submit(self.school.teacher, guessed)
        if arranged and self.steps:
            if self.page.select_one("#steps [name=column]"):
                self.make_column()
            self.confirm_steps(otherwise=True)
        form = self.page.select_one(".deliveries").find_parent("form")
        ticked = [self._rows[person.name].input["value"] for person in overwrite]
        self.school.teacher.post(form["action"], form_values(form) | {"overwrite": ticked})
        run_lms_jobs()
        return ReleasePage(self.school, self.assessment)
