from django.urls import URLPattern, URLResolver, include, path

from lti.connecting import public_views as public
from lti.connecting import views as platforms
from lti.launch import views as launching
from lti.pull import views as pulling
from lti.release import export_views
from lti.release import views as releasing
from lti.roster import views as roster

_site = [
    path("login", launching.login, name="lti-login"),
    path("launch", launching.launch, name="lti-launch"),
    path("jwks", public.jwks, name="lti-jwks"),
    path("register", public.register, name="lti-register"),
    path("canvas.json", public.canvas_json, name="lti-canvas-json"),
    path("canvas/authorised", public.canvas_authorised, name="canvas-authorised"),
    path("platforms/", platforms.overview, name="platforms"),
    path("platforms/rotate", platforms.rotate, name="rotate-keys"),
    path("platforms/new", platforms.edit, name="new-platform"),
    path("platforms/<int:platform_id>/", platforms.edit, name="platform"),
    path("platforms/<int:platform_id>/check", platforms.check, name="check-platform"),
    path("platforms/<int:platform_id>/remove", platforms.remove, name="remove-platform"),
]

_assessment = [
    path("pull", pulling.pull_again, name="pull-again"),
    path("match", roster.match, name="match"),
    path("export", export_views.export, name="export"),
    path("release/", releasing.release, name="release"),
    path("release/preview", releasing.preview, name="preview-release"),
    path("release/send", releasing.send, name="send-release"),
    path("release/<int:delivery_id>", releasing.as_student, name="as-student"),
]

_course: list[URLPattern | URLResolver] = [
    path("lms/", pulling.activities, name="activities"),
    path("lms/pull", pulling.pull, name="pull"),
    path("assessments/<int:assessment_id>/", include(_assessment)),
]

urlpatterns = [
    path("lti/", include(_site)),
    path("courses/<int:course_id>/", include(_course)),
]
