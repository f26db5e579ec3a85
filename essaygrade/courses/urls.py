from django.contrib.auth import views as auth_views
from django.urls import path

from essaygrade.courses import views

urlpatterns = [
    path("", views.courses, name="courses"),
    path(
        "sign-in",
        auth_views.LoginView.as_view(template_name="courses/sign_in.html"),
        name="sign-in",
    ),
    path("sign-in/<token>", views.sign_in_by_link, name="sign-in-link"),
    path("sign-out", auth_views.LogoutView.as_view(), name="sign-out"),
    path("password", views.password, name="password"),
]
