"""Routes for managing a course, its assessments and its questions."""

from django.urls import path

from essaygrade.grading.pages import course as course_views
from essaygrade.grading.pages import deleting, graders, originals, shares
from essaygrade.grading.pages import question as question_views

course = [
    path("", course_views.course, name="course"),
    path("rename", course_views.rename_course, name="rename-course"),
    path("graders", graders.graders, name="graders"),
    path("graders/role", graders.set_grader, name="set-grader"),
    path("graders/allow", graders.allow, name="allow-grader"),
]

assessment = [
    path("marks.csv", course_views.marks_file, {"extension": "csv"}, name="marks-csv"),
    path("marks.xlsx", course_views.marks_file, {"extension": "xlsx"}, name="marks-xlsx"),
    path("retry", course_views.retry_failed, name="retry-failed"),
    path("rename", course_views.rename, name="rename-assessment"),
    path("maximums", question_views.maximums, name="confirm-maximums"),
    path("assign", graders.assign, name="assign-questions"),
    path("assign/evenly", graders.split, name="split-questions"),
    path("delete", deleting.assessment, name="delete-assessment"),
]

question = [
    path("", question_views.question, name="question"),
    path("status", question_views.status, name="question-status"),
    path("analyse", question_views.analyse, name="analyse"),
    path("settings", question_views.settings, name="question-settings"),
    path("shares", shares.shares, name="shares"),
    path("delete", deleting.question, name="delete-question"),
    path("originals/", originals.unreadable_list, name="originals"),
    path("originals/next", originals.next_ungraded, name="next-original"),
    path("originals/<int:answer_id>", originals.original, name="original"),
    path("originals/<int:answer_id>/mark", originals.mark, name="mark-original"),
    path("originals/<int:answer_id>/<int:number>", originals.download, name="document"),
    path("originals/<int:answer_id>/<int:number>/view", originals.view, name="view-document"),
]
