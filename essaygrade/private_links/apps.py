from django.apps import AppConfig

from essaygrade.core.page_parts import add_part


class PrivateLinksConfig(AppConfig):
    name = "essaygrade.private_links"

    def ready(self) -> None:
        for place in ("assessment-buttons", "assessment-finish"):
            add_part(place, "private_links/_button.html")
        add_part("release-buttons", "private_links/_again_button.html")
