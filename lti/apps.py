from django.apps import AppConfig


class LtiConfig(AppConfig):
    name = "lti"

    def ready(self) -> None:
        from lti import course_page
        from lti.lms import vendors

        course_page.register()
        vendors.register()
