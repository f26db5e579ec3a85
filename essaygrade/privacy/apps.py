from django.apps import AppConfig

from essaygrade.core.page_parts import add_part


class PrivacyConfig(AppConfig):
    name = "essaygrade.privacy"

    def ready(self) -> None:
        add_part("course-links", "privacy/parts/course_link.html")
        add_part("course-notices", "privacy/parts/expiring.html")
