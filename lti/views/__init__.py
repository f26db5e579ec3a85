"""The LTI endpoints, the administrator's pages, and a course's pages that involve its LMS."""

from lti.views.launching import launch, login

__all__ = ["launch", "login"]
