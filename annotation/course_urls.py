"""Routes below /courses/<course_id>/."""

from django.urls import path

from annotation.views import course

urlpatterns = [
    path("research/", course.research_use, name="research-use"),
    path("research/allow", course.allow, name="allow-research"),
    path("research/<int:question_id>/terms", course.terms, name="research-terms"),
    path("research/<int:question_id>/end", course.end, name="end-research"),
    path("research/<int:question_id>/masked", course.preview, name="masked"),
    path("research/names/<int:name_id>/unmask", course.unmask, name="unmask"),
    path("research/exclude", course.exclude, name="exclude"),
    path("research/exclusions/<int:exclusion_id>/lift", course.include, name="include"),
    path("research/seed", course.seed, name="seed"),
]
