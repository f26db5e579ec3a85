"""Routes below /lti/."""

from django.urls import path

from lti.launch import views

site = [
    path("login", views.login, name="lti-login"),
    path("launch", views.launch, name="lti-launch"),
]
