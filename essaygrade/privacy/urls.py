"""Routes of the privacy pages, for a course and for the site."""

from django.urls import include, path

from essaygrade.privacy.views import course, logs, site, students

_course = [
    path("", students.search, name="course-privacy"),
    path("student", students.review, name="student-data"),
    path("student.zip", students.export, name="export-student"),
    path("erase", students.erase, name="erase-student"),
    path("readmit", students.readmit, name="readmit-erased"),
    path("log", logs.course_log, name="course-log"),
    path("log.csv", logs.course_log_file, name="course-log-csv"),
    path("keep", course.keep, name="keep-course"),
    path("delete", course.delete, name="delete-course"),
]

urlpatterns = [
    path("privacy", site.privacy, name="privacy"),
    path("privacy/retention", site.retention, name="retention"),
    path("privacy/log", logs.site_log, name="site-log"),
    path("privacy/log.csv", logs.site_log_file, name="site-log-csv"),
    path("courses/<int:course_id>/privacy/", include(_course)),
]
