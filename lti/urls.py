from django.urls import URLPattern, URLResolver, include, path

from lti.connecting import urls as connecting
from lti.launch import urls as launching
from lti.pull import views as pulling
from lti.release import export_views
from lti.release import views as releasing
from lti.roster import views as roster

_assessment = [
    path("pull", pulling.pull_again, name="pull-again"),
    path("match", roster.match, name="match"),
    path("export", export_views.export, name="export"),
    path("release/", releasing.release, name="release"),
    path("release/preview", releasing.preview, name="preview-release"),
    path("release/arrange", releasing.arrange, name="arrange-release"),
    path("release/send", releasing.send, name="send-release"),
    path("release/<int:delivery_id>", releasing.as_student, name="as-student"),
]

_course: list[URLPattern | URLResolver] = [
    path("lms/", pulling.activities, name="activities"),
    path("lms/pull", pulling.pull, name="pull"),
    path("assessments/<int:assessment_id>/", include(_assessment)),
]

urlpatterns = [
    path("lti/", include([*launching.site, *connecting.site])),
    path("courses/<int:course_id>/", include(_course)),
]
