"""Routes of the blind audit."""

from django.urls import path

from essaygrade.grading.audit import views

assessment = [
    path("audit", views.audit, name="audit"),
    path("audit/target", views.target, name="audit-target"),
    path("audit/draw", views.draw, name="audit-draw"),
    path("audit/reading", views.reading, name="audit-reading"),
    path("audit/read", views.read, name="audit-read"),
    path("audit/sum", views.ticked_sum, name="audit-sum"),
]
