from django.apps import AppConfig
from django.core import checks

from essaygrade.operations.serving.production import check_settings


class OperationsConfig(AppConfig):
    name = "essaygrade.operations"

    def ready(self) -> None:
        checks.register(check_settings, checks.Tags.security, deploy=True)
