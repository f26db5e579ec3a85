"""Routes for searching and comparing."""

from django.urls import path

from essaygrade.grading.search import views

question = [
    path("search", views.search, name="search"),
    path("ranking/", views.rank, name="rank"),
    path("ranking/<int:answer_id>", views.compare, name="compare"),
]
