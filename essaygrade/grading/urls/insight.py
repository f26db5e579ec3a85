"""Routes for looking across a class: history, search, comparison and the report."""

from django.urls import path

from essaygrade.grading.views import class_report, history, search

question = [
    path("answers/<int:answer_id>/history", history.history, name="history"),
    path("search", search.search, name="search"),
    path("ranking/", search.rank, name="rank"),
    path("ranking/<int:answer_id>", search.compare, name="compare"),
    path("report", class_report.report, name="report"),
]
