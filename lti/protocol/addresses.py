"""The tool as an LMS knows it."""

from urllib.parse import urlsplit

from django.conf import settings
from django.http import HttpRequest
from django.urls import reverse

TITLE = "essaygrade"
DESCRIPTION = "Grade a class's essays and short answers by reading a fraction of them."


class Addresses:
    def __init__(self, request: HttpRequest) -> None:
        self.site = settings.SITE_URL or request.build_absolute_uri("/").rstrip("/")
        self.domain = urlsplit(self.site).netloc
        self.login = self.site + reverse("lti-login")
        self.launch = self.site + reverse("lti-launch")
        self.keyset = self.site + reverse("lti-jwks")
        self.register = self.site + reverse("lti-register")
        self.canvas_json = self.site + reverse("lti-canvas-json")
        self.canvas_redirect = self.site + reverse("canvas-authorised")
