"""A course in a real Moodle, connected to the site in this process."""

from types import SimpleNamespace
from urllib.parse import urlencode, urlsplit

from django.conf import settings
from django.test import Client
from django.urls import reverse

from essaygrade.core.encryption import decrypt
from lti.models import CourseLink, Platform
from tests.support.clients.school import (
    School,
    _reuse_keys,
    administrator,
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
        self.course.tool = moodle.do("add_tool", course=self.id, client=self.platform.client_id)
        self.teacher = self.launch(self.tess)
        self.ours = CourseLink.objects.get(context_id=self.id).course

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

    def grades(self, person):
        return self.lms.grades(person, self.course)
