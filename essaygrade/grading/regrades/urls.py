"""Routes for regrade requests."""

from django.urls import path

from essaygrade.grading.regrades import student_views, views

course = [
    path("ask", student_views.ask_regrade, name="ask-regrade"),
    path("assessments/<int:assessment_id>/regrades/", views.regrades, name="regrades"),
    path("assessments/<int:assessment_id>/regrades/window", views.window, name="regrade-window"),
]

question = [path("answers/<int:answer_id>/regrade", views.regrade, name="regrade")]
