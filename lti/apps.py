from django.apps import AppConfig


class LtiConfig(AppConfig):
    name = "lti"

    def ready(self) -> None:
        from lti import course_page

        course_page.register()
