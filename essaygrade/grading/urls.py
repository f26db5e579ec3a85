"""Routes below /courses/<course_id>/."""

from django.urls import include, path

from essaygrade.grading.views import (
    arguments,
    course,
    deleting,
    essays,
    originals,
    question,
    short_answers,
    upload,
)

_assessment = [
    path("marks.csv", course.marks_file, {"extension": "csv"}, name="marks-csv"),
    path("marks.xlsx", course.marks_file, {"extension": "xlsx"}, name="marks-xlsx"),
    path("retry", course.retry_failed, name="retry-failed"),
    path("delete", deleting.assessment, name="delete-assessment"),
]

_question = [
    path("", question.question, name="question"),
    path("status", question.status, name="question-status"),
    path("analyse", question.analyse, name="analyse"),
    path("settings", question.settings, name="question-settings"),
    path("delete", deleting.question, name="delete-question"),
    path("groups/<int:number>", short_answers.whole_group, name="group"),
    path("groups/<int:number>/mark", short_answers.mark, name="mark-short"),
    path("clusters/<int:cluster_id>", arguments.cluster_members, name="cluster"),
    path("arguments/", arguments.name_cluster, name="name-cluster"),
    path("arguments/<int:argument_id>", arguments.argument, name="argument"),
    path("arguments/<int:argument_id>/decide", arguments.decide, name="decide"),
    path("arguments/<int:argument_id>/edit", arguments.edit, name="edit-argument"),
    path("arguments/<int:argument_id>/delete", arguments.delete, name="delete-argument"),
    path("essays/", essays.essay_list, name="essays"),
    path("essays/mark", essays.mark_all, name="mark-essays"),
    path("essays/<int:answer_id>", essays.essay, name="essay"),
    path("essays/<int:answer_id>/arguments", essays.name_sentence, name="name-sentence"),
    path("essays/<int:answer_id>/mark", essays.mark, name="mark-essay"),
    path("essays/<int:answer_id>/decide/<int:argument_id>", essays.decide, name="decide-in-essay"),
    path("originals/", originals.unreadable_list, name="originals"),
    path("originals/<int:answer_id>", originals.original, name="original"),
    path("originals/<int:answer_id>/mark", originals.mark, name="mark-original"),
    path("originals/<int:answer_id>/<int:number>", originals.download, name="document"),
    path("originals/<int:answer_id>/<int:number>/view", originals.view, name="view-document"),
]

urlpatterns = [
    path("", course.course, name="course"),
    path("upload", upload.upload, name="upload"),
    path("assessments/<int:assessment_id>/", include(_assessment)),
    path("questions/<int:question_id>/", include(_question)),
]
