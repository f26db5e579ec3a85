"""Routes for starting from an earlier assessment."""

from django.urls import path

from essaygrade.grading.next_year import views

course = [
    path("start-new", views.start_new, name="start-new"),
    path("assessments/<int:assessment_id>/start-from", views.start_from, name="start-from"),
]
