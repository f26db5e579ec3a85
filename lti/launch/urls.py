"""Routes below /lti/."""

from django.urls import path

from lti.launch import appointing, linking, views

site = [
    path("login", views.login, name="lti-login"),
    path("launch", views.launch, name="lti-launch"),
    path("link", linking.choose, name="lti-link"),
    path(
        "platforms/<int:platform_id>/instructors",
        appointing.instructors,
        name="platform-instructors",
    ),
]
