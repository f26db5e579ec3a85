"""Running a Label Studio of the site's own: on loopback, silent, and closed to strangers."""

import json
import os
import secrets
import socket
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from essaygrade.core import outbound
from essaygrade.core.errors import Refused

HOST = "127.0.0.1"
DEFAULT_PORT = 8080
_OWNER = "owner@essaygrade.invalid"
# The first start builds its database.
_STARTUP_SECONDS = 900
_SWITCHES = {
    "COLLECT_ANALYTICS": "false",
    "LATEST_VERSION_CHECK": "false",
    "SENTRY_DSN": "",
    "FRONTEND_SENTRY_DSN": "",
    "DISABLE_SIGNUP_WITHOUT_LINK": "true",
}
# It reads names as common as HOST and DEBUG, so it inherits only these.
_INHERITED = ("PATH", "HOME", "LANG", "LC_", "TMPDIR", "TZ", "LABEL_STUDIO_")


@dataclass(frozen=True)
class Hosted:
    url: str
    email: str
    password: str
    token: str
    process: subprocess.Popen[bytes]


@contextmanager
def hosted(program: Path, folder: Path, port: int) -> Iterator[Hosted]:
    """Run a Label Studio for the length of the block.

    Its database, its log and its owner's password are kept in `folder`.
    """
    try:
        # Label Studio would quietly take the next port, and we would talk to a stranger.
        socket.create_server((HOST, port)).close()
    except (OSError, OverflowError) as error:
        raise Refused(f"Cannot listen on {HOST}, port {port}: {error}") from error
    owner, log = _owner(folder), folder / "server.log"
    chosen = _SWITCHES | {
        "BASE_DATA_DIR": str(folder),
        # Not as arguments, which every user of the machine can read.
        "USERNAME": owner["email"],
        "PASSWORD": owner["password"],
        "USER_TOKEN": owner["token"],
    }
    environment = {name: value for name, value in os.environ.items() if name.startswith(_INHERITED)}
    environment |= {f"LABEL_STUDIO_{name}": value for name, value in chosen.items()}
    environment |= {
        "PYTHONPATH": str(Path(__file__).with_name("hosted")),
        "DJANGO_SETTINGS_MODULE": "essaygrade_label_studio",
    }
    arguments = ["start", "--no-browser", "--internal-host", HOST, "--port", str(port)]
    with log.open("wb") as output:
        process = subprocess.Popen(
            [program.absolute(), *arguments, "--enable-legacy-api-token"],
            env=environment,
            cwd=folder,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=subprocess.STDOUT,
        )
    try:
        url = f"http://{HOST}:{port}"
        _wait_until_healthy(url, process, log)
        yield Hosted(url, owner["email"], owner["password"], owner["token"], process)
    finally:
        process.terminate()
        process.wait()


def _owner(folder: Path) -> dict[str, str]:
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    stored = folder / "owner.json"
    if not stored.exists():
        made = {"email": _OWNER, "password": secrets.token_hex(10), "token": secrets.token_hex(20)}
        stored.touch(mode=0o600)
        stored.write_text(json.dumps(made))
    owner: dict[str, str] = json.loads(stored.read_text())
    return owner


def _wait_until_healthy(url: str, process: subprocess.Popen[bytes], log: Path) -> None:
    client = outbound.Client(private_network=True, retries=False)
    deadline = time.monotonic() + _STARTUP_SECONDS
    while process.poll() is None and time.monotonic() < deadline:
        with suppress(outbound.OutboundError):
            if client.request("GET", f"{url}/health").is_ok:
                return
        time.sleep(0.5)
    raise Refused(f"Label Studio did not start. Its log is {log}")
