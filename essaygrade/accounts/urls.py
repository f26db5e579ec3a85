"""Routes of the pages about accounts."""

from django.urls import include, path

from essaygrade.accounts.views import administering, assistants, by_link, own

_administration = [
    path("", administering.accounts, name="accounts"),
    path("invite", administering.invite, name="invite"),
    path("withdraw", administering.withdraw_invitation, name="withdraw-invitation"),
    path("<int:account_id>/", administering.account, name="account"),
    path("<int:account_id>/role", administering.set_role, name="set-site-role"),
    path("<int:account_id>/disable", administering.disable, name="disable-account"),
    path("<int:account_id>/enable", administering.enable, name="enable-account"),
    path("<int:account_id>/reset", administering.reset, name="reset-account"),
    path("<int:account_id>/reset/withdraw", administering.withdraw_reset, name="withdraw-reset"),
]

_course = [
    path("new", assistants.invite, name="invite-assistant"),
    path("withdraw", assistants.withdraw_invitation, name="withdraw-assistant"),
]

urlpatterns = [
    path("accounts/", include(_administration)),
    path("courses/<int:course_id>/invitations/", include(_course)),
    path("link/<token>", by_link.follow, name="account-link"),
    path("forgot-password", own.forgotten, name="forgot-password"),
    path("email", own.address, name="own-email"),
]
