from django.apps import AppConfig


class GradingConfig(AppConfig):
    name = "essaygrade.grading"

    def ready(self) -> None:
        from essaygrade.grading.double_marking import notice
        from essaygrade.grading.regrades import parts as regrades

        regrades.register()
        notice.register()
