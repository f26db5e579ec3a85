"""Routes for criteria."""

from django.urls import path

from essaygrade.grading.criteria import views

question = [
    path("criteria", views.criteria, name="criteria"),
    path("essays/<int:answer_id>/rate", views.rate, name="rate"),
]
