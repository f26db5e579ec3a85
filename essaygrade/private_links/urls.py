from django.urls import include, path

from essaygrade.private_links import student_views, views

_assessment = [
    path("", views.share_marks, name="share-marks"),
    path("links", views.change_links, name="change-links"),
    path("links.csv", views.links_file, name="links-csv"),
    path("feedback.zip", views.pdfs, name="feedback-zip"),
    path("<int:student_id>/preview", views.as_student, name="shared-as-student"),
    path("<int:student_id>/feedback.pdf", views.pdf, name="feedback-pdf"),
]

urlpatterns = [
    path("feedback", student_views.feedback, name="private-link"),
    path("feedback/ask", student_views.ask, name="ask-by-link"),
    path("courses/<int:course_id>/assessments/<int:assessment_id>/share/", include(_assessment)),
]
