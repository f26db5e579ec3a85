"""Routes of the blind audit."""

from django.urls import path

from essaygrade.grading.views import audit

assessment = [
    path("audit", audit.audit, name="audit"),
    path("audit/draw", audit.draw, name="audit-draw"),
    path("audit/reading", audit.reading, name="audit-reading"),
    path("audit/read", audit.read, name="audit-read"),
    path("audit/sum", audit.ticked_sum, name="audit-sum"),
]
