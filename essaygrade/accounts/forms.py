"""What the pages about accounts post."""

from typing import Any

from django import forms
from django.contrib.auth.forms import UsernameField
from django.http import QueryDict
from django.utils.translation import gettext_lazy as _

from essaygrade.core.forms import IdField
from essaygrade.core.wording import clean_label
from essaygrade.courses.models import User
from essaygrade.courses.notices import can_mail_now


class AssistantForm(forms.Form):
    name = forms.CharField(label=_("Name"), max_length=150)
    email = forms.EmailField(
        label=_("Email"),
        max_length=254,
        required=False,
        help_text=_("Leave it empty to get a link that you pass on yourself."),
    )

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        if not can_mail_now():
            del self.fields["email"]

    def clean_name(self) -> str:
        return clean_label(self.cleaned_data["name"])[:150]


class InvitationForm(AssistantForm):
    username = UsernameField(
        label=_("Username"), max_length=150, validators=[User.username_validator]
    )
    is_administrator = forms.BooleanField(label=_("Administrator"), required=False)
    is_researcher = forms.BooleanField(label=_("Researcher"), required=False)
    field_order = ["name", "username"]


class WithdrawalForm(forms.Form):
    invitation = IdField()


class RoleForm(forms.Form):
    """One role at a time, so that an old page cannot undo a colleague's change to the other."""

    role = forms.ChoiceField(choices=[(one, one) for one in ("administrator", "researcher")])
    give = forms.BooleanField(required=False)


class ResetForm(forms.Form):
    by_mail = forms.BooleanField(required=False)
    end_password = forms.BooleanField(required=False)


class ForgottenForm(forms.Form):
    username = forms.CharField(
        label=_("Username or email"),
        max_length=254,
        widget=forms.TextInput({"autocapitalize": "none", "autocomplete": "username"}),
    )


class AddressForm(forms.Form):
    email = forms.EmailField(
        label=_("Email"),
        max_length=254,
        required=False,
        help_text=_("Leave it empty to get no mail."),
    )
    password = forms.CharField(
        label=_("Your password"),
        strip=False,
        widget=forms.PasswordInput({"autocomplete": "current-password"}),
    )

    def __init__(self, user: User, data: QueryDict | None = None) -> None:
        super().__init__(data, initial={"email": user.email})
        self._user = user

    def clean_password(self) -> None:
        # Whoever sets the address can reset the password, so an unattended browser must not do.
        if not self._user.check_password(self.cleaned_data["password"]):
            raise forms.ValidationError(_("That is not your password."))


class TestMessageForm(forms.Form):
    address = forms.EmailField(label=_("Send a test message to"), max_length=254)
