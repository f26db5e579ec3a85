from django.apps import AppConfig

from essaygrade.core.page_parts import add_part
from essaygrade.manual.topics import help_link


class ManualConfig(AppConfig):
    name = "essaygrade.manual"

    def ready(self) -> None:
        add_part("help", "manual/parts/link.html", help_link)
