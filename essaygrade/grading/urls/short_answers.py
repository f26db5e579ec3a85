"""Routes for grading short answers."""

from django.urls import path

from essaygrade.grading.views import short_answers

question = [
    path("groups/<int:number>", short_answers.whole_group, name="group"),
    path("groups/<int:number>/mark", short_answers.mark, name="mark-short"),
]
