from django.apps import AppConfig
from django.db.backends.signals import connection_created

from essaygrade import storable


class CoursesConfig(AppConfig):
    name = "essaygrade.courses"

    def ready(self) -> None:
        connection_created.connect(storable.guard)
