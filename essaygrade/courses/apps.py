from django.apps import AppConfig
from django.contrib.auth.signals import user_logged_in
from django.db.backends.signals import connection_created

from essaygrade.core import outbound, storable


class CoursesConfig(AppConfig):
    name = "essaygrade.courses"

    def ready(self) -> None:
        from essaygrade.courses.models import ConnectionPause
        from essaygrade.courses.notices import remember_language

        connection_created.connect(storable.guard)
        outbound.pauses.append(ConnectionPause.objects.exists)
        user_logged_in.connect(remember_language)
