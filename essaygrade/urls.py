from django.urls import include, path

from essaygrade.manual import views as manual
from essaygrade.operations.serving.status import healthz, status, test_mail

handler400 = "essaygrade.core.failed_requests.bad_request"
handler500 = "essaygrade.core.failed_requests.server_error"

urlpatterns = [
    path("", include("essaygrade.courses.urls")),
    path("courses/<int:course_id>/", include("essaygrade.grading.urls")),
    path("", include("essaygrade.accounts.urls")),
    path("", include("annotation.urls")),
    path("", include("lti.urls")),
    path("", include("essaygrade.privacy.urls")),
    path("", include("essaygrade.private_links.urls")),
    path("help/<path:name>", manual.page, name="help"),
    path("status", status, name="status"),
    path("status/mail", test_mail, name="test-mail"),
    path("healthz", healthz, name="healthz"),
]
