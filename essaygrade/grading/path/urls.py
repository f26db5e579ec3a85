"""Routes of the Grade button."""

from django.urls import path

from essaygrade.grading.path import views

assessment = [
    path("grade", views.grade_assessment, name="grade-assessment"),
    path("summary", views.summary, name="summary"),
]
question = [path("grade", views.grade, name="grade")]
