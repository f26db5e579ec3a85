"""Routes for managing a course, its assessments and its questions."""

from django.urls import path

from essaygrade.grading.views import course as course_views
from essaygrade.grading.views import (
    deleting,
    originals,
    rubric_copies,
    team,
    upload,
)
from essaygrade.grading.views import question as question_views

course = [
    path("", course_views.course, name="course"),
    path("upload", upload.upload, name="upload"),
    path("rename", course_views.rename_course, name="rename-course"),
    path("graders", team.graders, name="graders"),
    path("graders/role", team.set_grader, name="set-grader"),
]

assessment = [
    path("marks.csv", course_views.marks_file, {"extension": "csv"}, name="marks-csv"),
    path("marks.xlsx", course_views.marks_file, {"extension": "xlsx"}, name="marks-xlsx"),
    path("retry", course_views.retry_failed, name="retry-failed"),
    path("rename", course_views.rename, name="rename-assessment"),
    path("maximums", question_views.maximums, name="confirm-maximums"),
    path("assign", team.assign, name="assign-questions"),
    path("assign/evenly", team.split, name="split-questions"),
    path("delete", deleting.assessment, name="delete-assessment"),
]

question = [
    path("", question_views.question, name="question"),
    path("status", question_views.status, name="question-status"),
    path("analyse", question_views.analyse, name="analyse"),
    path("settings", question_views.settings, name="question-settings"),
    path("copy-rubric", rubric_copies.copy, name="copy-rubric"),
    path("copy-rubric/file", rubric_copies.preview_file, name="preview-rubric-file"),
    path("rubric.json", rubric_copies.download, name="rubric-file"),
    path("delete", deleting.question, name="delete-question"),
    path("originals/", originals.unreadable_list, name="originals"),
    path("originals/next", originals.next_ungraded, name="next-original"),
    path("originals/<int:answer_id>", originals.original, name="original"),
    path("originals/<int:answer_id>/mark", originals.mark, name="mark-original"),
    path("originals/<int:answer_id>/<int:number>", originals.download, name="document"),
    path("originals/<int:answer_id>/<int:number>/view", originals.view, name="view-document"),
]
