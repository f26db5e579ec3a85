from django.apps import AppConfig
from django.db.backends.signals import connection_created

from essaygrade.core import outbound, storable


class CoursesConfig(AppConfig):
    name = "essaygrade.courses"

    def ready(self) -> None:
        from essaygrade.courses.models import ConnectionPause

        connection_created.connect(storable.guard)
        outbound.pauses.append(ConnectionPause.objects.exists)
