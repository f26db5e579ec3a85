"""Routes of the class report and an answer's history."""

from django.urls import path

from essaygrade.grading.reports import views

question = [
    path("answers/<int:answer_id>/history", views.history, name="history"),
    path("report", views.report, name="report"),
]
