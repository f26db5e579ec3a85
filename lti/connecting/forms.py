"""A platform's settings, as its administrator types them."""

from typing import Any

from django import forms
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from lti.models import Platform, Vendor
from lti.protocol.platforms import save_platform

_URLS = ("auth_url", "keyset_url", "token_url", "api_url")


class _UrlField(forms.URLField):
    def __init__(self, **options: Any) -> None:
        super().__init__(assume_scheme="https", **options)


class PlatformForm(forms.ModelForm):  # type: ignore[type-arg]
    deployment_ids = forms.CharField(
        label=gettext_lazy("Deployment IDs"),
        required=False,
        help_text=gettext_lazy("Separated by spaces. One that is saved cannot be removed."),
    )
    api_secret = forms.CharField(
        label=gettext_lazy("Web-service token or API key secret"),
        required=False,
        widget=forms.PasswordInput({"autocomplete": "new-password"}),
        help_text=gettext_lazy("Stored encrypted. Leave it empty to keep the one that is stored."),
    )

    class Meta:
        model = Platform
        fields = (
            *("name", "vendor", "issuer", "client_id", "deployment_ids", "accepts_new_deployments"),
            *("auth_url", "keyset_url", "token_url", "private_network"),
            *("api_url", "api_client_id", "api_secret"),
        )
        field_classes = dict.fromkeys(_URLS, _UrlField)
        labels = {
            "name": gettext_lazy("Name"),
            "vendor": gettext_lazy("LMS"),
            "issuer": gettext_lazy("Issuer (Moodle: Platform ID)"),
            "client_id": gettext_lazy("Client ID"),
            "accepts_new_deployments": gettext_lazy("Accept other deployments of this client ID"),
            "auth_url": gettext_lazy("Authentication request URL"),
            "keyset_url": gettext_lazy("Public keyset URL"),
            "token_url": gettext_lazy("Access token URL"),
            "private_network": gettext_lazy("The LMS is on a private network"),
            "api_url": gettext_lazy("The LMS's address"),
            "api_client_id": gettext_lazy("API key ID (Canvas only)"),
        }
        help_texts = {
            "accepts_new_deployments": gettext_lazy(
                "Canvas makes one for each account or course that adds it."
            ),
            "token_url": gettext_lazy(
                "Without it there is no roster and no release, only launches."
            ),
            "private_network": gettext_lazy(
                "Allows private addresses and plain HTTP for this LMS."
            ),
            "api_url": gettext_lazy(
                "The credential goes to this host only. Moodle's is its issuer."
            ),
        }

    def __init__(self, data: Any, platform: Platform | None) -> None:
        super().__init__(data, instance=platform)
        if platform:
            self.initial["deployment_ids"] = " ".join(one.key for one in platform.deployments.all())
            # Changing these would hand the accounts and courses to another LMS.
            self.fields["issuer"].disabled = self.fields["client_id"].disabled = True

    def clean(self) -> None:
        super().clean()
        given = self.cleaned_data
        if not (given.get("deployment_ids") or given.get("accepts_new_deployments")):
            self.add_error("deployment_ids", _("Give one, or accept other deployments."))
        is_plain = any(str(given.get(name)).startswith("http:") for name in _URLS)
        if is_plain and given.get("token_url") and not given.get("private_network"):
            self.add_error("private_network", _("An LMS without HTTPS needs this."))
        if given.get("api_secret"):
            if given.get("vendor") == Vendor.MOODLE and "api_url" not in self.errors:
                given["api_url"] = given.get("api_url") or given.get("issuer")
            needed = ["vendor", "api_url", "token_url"]
            needed += ["api_client_id"] * (given.get("vendor") == Vendor.CANVAS)
            for name in needed:
                if not given.get(name) and name not in self.errors:
                    self.add_error(name, _("This is needed to use the token or secret."))

    def store(self) -> Platform:
        platform: Platform = self.instance
        deployment_ids = self.cleaned_data["deployment_ids"].replace(",", " ").split()
        save_platform(platform, deployment_ids, self.cleaned_data["api_secret"])
        return platform
