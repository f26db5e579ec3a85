"""Routes for looking across a class: search, comparison and the report."""

from django.urls import path

from essaygrade.grading.views import history

question = [
    path("answers/<int:answer_id>/history", history.history, name="history"),
]
