"""Routes for copying a rubric."""

from django.urls import path

from essaygrade.grading.rubric_copy import views

question = [
    path("copy-rubric", views.copy, name="copy-rubric"),
    path("copy-rubric/file", views.preview_file, name="preview-rubric-file"),
    path("rubric.json", views.download, name="rubric-file"),
]
