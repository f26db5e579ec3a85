from django.apps import AppConfig


class LtiConfig(AppConfig):
    name = "lti"

    def ready(self) -> None:
        from essaygrade.grading.release.released import SHOWN_ELSEWHERE
        from lti import course_page, record
        from lti.lms import vendors
        from lti.release.visibility import shown_in_lms

        SHOWN_ELSEWHERE.append(shown_in_lms)
        course_page.register()
        record.register()
        vendors.register()
