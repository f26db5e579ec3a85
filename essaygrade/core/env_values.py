"""Reading the environment's settings, with an error that names the variable."""

import ipaddress
import math
import os
from typing import Any

import environ
from django.core.exceptions import ImproperlyConfigured


def whole_number(name: str, default: int) -> int:
    try:
        return int(os.environ.get(name) or default)
    except ValueError:
        raise ImproperlyConfigured(f"{name} must be a whole number, such as 1.") from None


def seconds(name: str, default: float) -> float:
    # Not environ's float, which drops letters and so reads "2m" as two seconds.
    try:
        if 0 < (value := float(os.environ.get(name) or default)) < math.inf:
            return value
    except ValueError:
        pass
    raise ImproperlyConfigured(f"{name} must be a number of seconds, such as {default:g}.")


def database(name: str) -> dict[str, Any]:
    if not os.environ[name].startswith(("postgres", "psql", "pgsql", "sqlite")) or (
        "://" not in os.environ[name]
    ):
        # The value stays out of the message, since it can hold a password.
        raise ImproperlyConfigured(f"{name} must be like postgres://user:password@host/database.")
    return dict(environ.Env().db(name))


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost" or host.endswith(".localhost")
