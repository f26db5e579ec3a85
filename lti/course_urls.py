"""Routes below /courses/<course_id>/."""

from django.urls import include, path

from lti.pull import views as pulling
from lti.release import export_views
from lti.release import views as releasing
from lti.roster import views

_assessment = [
    path("pull", pulling.pull_again, name="pull-again"),
    path("match", views.match, name="match"),
    path("export", export_views.export, name="export"),
    path("release/", releasing.release, name="release"),
    path("release/preview", releasing.preview, name="preview-release"),
    path("release/send", releasing.send, name="send-release"),
    path("release/<int:delivery_id>", releasing.as_student, name="as-student"),
]

urlpatterns = [
    path("lms/", pulling.activities, name="activities"),
    path("lms/pull", pulling.pull, name="pull"),
    path("assessments/<int:assessment_id>/", include(_assessment)),
]
