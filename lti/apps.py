from django.apps import AppConfig


class LtiConfig(AppConfig):
    name = "lti"

    def ready(self) -> None:
        from essaygrade.grading.release.released import SHOWN_ELSEWHERE
        from essaygrade.grading.release.zeros import without_lapsed_zeros
        from lti import course_page, record
        from lti.lms import vendors
        from lti.release.visibility import shown_in_lms

        SHOWN_ELSEWHERE.extend([without_lapsed_zeros, shown_in_lms])
        course_page.register()
        record.register()
        vendors.register()
