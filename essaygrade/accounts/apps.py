from django.apps import AppConfig

from essaygrade.core.page_parts import add_part


class AccountsConfig(AppConfig):
    name = "essaygrade.accounts"

    def ready(self) -> None:
        from essaygrade.accounts.views import assistants, own

        add_part("graders", "accounts/parts/invitations.html", assistants.part)
        add_part("own-account", "accounts/parts/email.html", own.part)
