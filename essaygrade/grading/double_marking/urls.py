"""Routes for marking a sample twice."""

from django.urls import path

from essaygrade.grading.double_marking import views

question = [
    path("second-marks", views.second_marks, name="second-marks"),
    path("mark-again", views.mark_again, name="mark-again"),
]
