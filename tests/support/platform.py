"""An LMS on loopback whose logins and launches are made by lti1p3platform, not by our code."""

import json
import threading
from contextlib import contextmanager
from functools import cache
from html import escape
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

from jwcrypto.jwk import JWK
from lti1p3platform.ltiplatform import LTI1P3PlatformConfAbstract
from lti1p3platform.message_launch import MessageLaunchAbstract
from lti1p3platform.oidc_login import OIDCLoginAbstract
from lti1p3platform.registration import Registration
from lti1p3platform.request import Request

MEMBERSHIP = "http://purl.imsglobal.org/vocab/lis/v2/membership"
INSTRUCTOR = f"{MEMBERSHIP}#Instructor"
LEARNER = f"{MEMBERSHIP}#Learner"
ASSISTANT = f"{MEMBERSHIP}/Instructor#TeachingAssistant"


@cache
def private_key(name):
    return JWK.generate(kty="RSA", size=2048).export_to_pem(True, None).decode()


class Lms(LTI1P3PlatformConfAbstract):
    def init_platform_config(self, address, client_id="tool-1", deployment_id="1"):
        self.address = address
        self.registration = self._registration = (
            Registration()
            .set_iss(address)
            .set_client_id(client_id)
            .set_deployment_id(deployment_id)
            .set_platform_private_key(private_key("lms"))
            .set_platform_public_key(private_key("lms"))
        )
        self.install("http://testserver")

    def get_registration_by_params(self, **kwargs):
        return self.registration

    def install(self, site):
        self.registration.set_oidc_login_url(f"{site}/lti/login")
        self.registration.set_launch_url(f"{site}/lti/launch")

    def settings(self):
        """What an administrator would copy into the tool."""
        return {
            "issuer": self.address,
            "client_id": self.registration.get_client_id(),
            "deployment_id": self.registration.get_deployment_id(),
            "auth_url": f"{self.address}/auth",
            "keyset_url": f"{self.address}/keys",
        }

    def login_url(self, user="7"):
        login = _Login(None, self)
        login.set_lti_message_hint()
        return login.initiate_login(user)

    def answer(self, auth_url, roles=(INSTRUCTOR,), course="bio101", lifetime=60, **claims):
        """The form that the LMS posts to the tool in reply to its authentication request."""
        query = dict(parse_qsl(urlsplit(auth_url).query))
        launch = _Launch(_Query(query), self)
        launch.set_user_data(query["login_hint"], list(roles), "Tess", "tess@example.edu")
        launch.set_resource_link_claim("link-1")
        if course:
            launch.set_launch_context_claim(course, context_title=f"Course {course}")
        launch.set_id_token_expiration(lifetime)
        launch.set_extra_claims(claims)
        return launch.lti_launch()


class _Login(OIDCLoginAbstract):
    def set_lti_message_hint(self):
        self._lti_message_hint = "hint"

    def get_redirect(self, url):
        return url


class _Launch(MessageLaunchAbstract):
    def render_launch_form(self, launch_data):
        return launch_data


class _Query(Request):
    def build_metadata(self, request):
        return {"get_data": request}


@contextmanager
def running_lms():
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            if self.path == "/keys":
                self._reply("application/json", json.dumps(lms.get_jwks()))
            elif self.path.startswith("/auth?"):
                form = lms.answer(self.path)
                fields = "".join(f'<input name="{n}" value="{escape(v)}">' for n, v in form.items())
                page = f'<form method="post" action="{form["launch_url"]}">{fields}</form>'
                self._reply("text/html", f"{page}<script>document.forms[0].submit()</script>")
            elif self.path == "/course":
                self._reply("text/html", f'<iframe src="{escape(lms.login_url())}"></iframe>')
            else:
                self.send_error(404)

        def _reply(self, content_type, body):
            self.send_response(200)
            self.send_header("Content-Type", content_type)
            self.end_headers()
            self.wfile.write(body.encode())

        def log_message(self, *args):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        lms = Lms(address=f"http://127.0.0.1:{server.server_port}")
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        try:
            yield lms
        finally:
            server.shutdown()
