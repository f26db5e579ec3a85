from typing import Any

from django.conf import settings
from django.core.management.base import BaseCommand, CommandError, CommandParser
from django.urls import reverse

from essaygrade.core.commands import DEFAULT_PORT, LOOPBACK, migrate
from essaygrade.core.errors import Refused
from lti.protocol.platforms import register_platform


class Command(BaseCommand):
    help = "Accept LTI 1.3 launches from an LMS. Run it again to add a deployment or change a URL."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--issuer", required=True, help="Moodle calls it Platform ID")
        parser.add_argument("--client-id", required=True)
        parser.add_argument("--deployment-id", required=True)
        parser.add_argument("--auth-url", required=True, help="its authentication request URL")
        parser.add_argument("--keyset-url", required=True, help="its public keyset (JWKS) URL")
        parser.add_argument("--token-url", help="its access token URL, for the roster and grades")
        parser.add_argument(
            "--private-network", action="store_true", help="allow private addresses and plain HTTP"
        )

    def handle(self, *args: Any, **options: Any) -> None:
        migrate()
        names = ("issuer", "client_id", "deployment_id", "auth_url", "keyset_url")
        given = {name: options[name].strip() for name in names}
        given |= {name: options[name] for name in ("token_url", "private_network") if options[name]}
        try:
            register_platform(**given)
        except Refused as refusal:
            raise CommandError(refusal, returncode=2) from refusal
        site = settings.SITE_URL or f"http://{LOOPBACK}:{DEFAULT_PORT}"
        self.stdout.write(f"Registered. In the LMS, the login URL is {site}{reverse('lti-login')}")
        self.stdout.write(f"and the tool and redirection URL is {site}{reverse('lti-launch')}")
