"""Routes of the blind audit."""

from django.urls import path

from essaygrade.grading.views import audit

assessment = [
    path("audit", audit.audit, name="audit"),
]
