"""Routes of an assessment's students."""

from django.urls import path

from essaygrade.grading.students import views

assessment = [
    path("students/", views.students, name="students"),
    path("students/zeros", views.zeros, name="zeros"),
    path("students/<int:student_id>", views.student, name="student"),
]
