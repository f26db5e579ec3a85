from django.apps import AppConfig

from essaygrade.core.page_parts import add_part


class AnnotationConfig(AppConfig):
    name = "annotation"

    def ready(self) -> None:
        add_part("course-links", "annotation/parts/course_link.html")
