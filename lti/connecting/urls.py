"""Routes below /lti/."""

from django.urls import path

from lti.connecting import public_views as public
from lti.connecting import views as platforms

site = [
    path("jwks", public.jwks, name="lti-jwks"),
    path("register", public.register, name="lti-register"),
    path("register/moodle", public.register_moodle, name="lti-register-moodle"),
    path("canvas.json", public.canvas_json, name="lti-canvas-json"),
    path("canvas/authorised", public.canvas_authorised, name="canvas-authorised"),
    path("platforms/", platforms.overview, name="platforms"),
    path("platforms/local_essaygrade.zip", platforms.moodle_plugin, name="moodle-plugin"),
    path("platforms/rotate", platforms.rotate, name="rotate-keys"),
    path("platforms/new", platforms.edit, name="new-platform"),
    path("platforms/<int:platform_id>/", platforms.edit, name="platform"),
    path("platforms/<int:platform_id>/check", platforms.check, name="check-platform"),
    path("platforms/<int:platform_id>/remove", platforms.remove, name="remove-platform"),
]
