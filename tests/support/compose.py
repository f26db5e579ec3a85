"""The services of deploy/compose.yaml as plain processes on loopback, with no container.

Commands, variables and the Caddyfile are the real ones. Only addresses and paths are replaced.
"""

import os
import re
import secrets
import shutil
import ssl
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import httpx
import pytest
import trustme
import yaml

from tests.support.site import free_port, wait_for

DEPLOY = Path(__file__).parents[2] / "deploy"
_VARIABLE = re.compile(r"\$\{(\w+):([-?])([^}]*)\}")
_INHERITED = ("PYTHONPATH", "OMP_NUM_THREADS", "LANG")


class Compose:
    def __init__(self, folder, stack, database_url, redis_url, **dot_env):
        self.folder, self._stack = folder, stack
        self.web_port, self.studio_port, domain = (
            free_port(),
            free_port(),
            f"localhost:{free_port()}",
        )
        self.url, authority = f"https://{domain}", trustme.CA()
        certificate = authority.issue_cert("localhost")
        certificate.private_key_and_cert_chain_pem.write_to_path(pem := folder / "site.pem")
        authority.cert_pem.write_to_path(folder / "ca.pem")
        self.dot_env = {
            "SITE_DOMAIN": domain,
            "TLS": f"{pem} {pem}",
            "CA_BUNDLE": str(folder / "ca.pem"),
            "LABEL_STUDIO_DOMAIN": f"localhost:{free_port()}",
            "LABEL_STUDIO_TLS": f"{pem} {pem}",
            "ESSAYGRADE_SECRET_KEY": secrets.token_hex(32),
            "POSTGRES_PASSWORD": "secret",
        } | dot_env
        self._addresses = {
            "postgres://essaygrade:secret@postgres:5432/essaygrade": database_url,
            "redis://redis:6379/0": redis_url,
            "web:8000": f"127.0.0.1:{self.web_port}",
            "label-studio:8080": f"127.0.0.1:{self.studio_port}",
            "0.0.0.0": "127.0.0.1",
            "8000": str(self.web_port),
        }
        self.services = yaml.safe_load((DEPLOY / "compose.yaml").read_text())["services"]

    def _here(self, text):
        def value(found):
            name, operator, otherwise = found.groups()
            return self.dot_env[name] if operator == "?" else self.dot_env.get(name, otherwise)

        known = "|".join(rf"\b{re.escape(address)}\b" for address in self._addresses)
        return re.sub(known, lambda found: self._addresses[found[0]], _VARIABLE.sub(value, text))

    def environment(self, service):
        """Each has a home and a model cache of its own, both empty."""
        home = self.folder / service
        home.mkdir(mode=0o700, exist_ok=True)
        env = {name: os.environ[name] for name in _INHERITED if name in os.environ}
        env["PATH"] = f"{Path(sys.executable).parent}:{os.environ['PATH']}"
        env |= {"HOME": str(home), "ESSAYGRADE_HOME": str(home), "HF_HOME": str(home / "hub")}
        for name, value in self.services[service]["environment"].items():
            if value is not None or name in self.dot_env:
                env[name] = self.dot_env[name] if value is None else self._here(value)
        return env

    def start(self, service, command=None, **env):
        command = command or [self._here(word) for word in self.services[service]["command"]]
        log = self.folder / f"{service}-{secrets.token_hex(2)}.log"
        env = self.environment(service) | env
        with log.open("w") as output:
            process = subprocess.Popen(
                command, env=env, cwd=env["HOME"], stdout=output, stderr=subprocess.STDOUT
            )
        self._stack.callback(lambda: (process.terminate(), process.wait(60)))
        process.log = log
        return process

    def start_proxy(self):
        if not shutil.which("caddy"):
            (pytest.fail if os.environ.get("CI") else pytest.skip)("needs caddy")
        on_loopback = f"admin off\ndefault_bind 127.0.0.1\nhttp_port {free_port()}"
        file = self.folder / "Caddyfile"
        text = self._here((DEPLOY / "Caddyfile").read_text())
        # The redirects from port 80 would listen on every interface.
        file.write_text(text.replace("admin off", f"{on_loopback}\nauto_https disable_redirects"))
        return self.start("proxy", ["caddy", "run", "--config", file, "--adapter", "caddyfile"])

    def exec(self, service, *command, stdin=None):
        return subprocess.run(
            [self._here(word) for word in command],
            env=self.environment(service),
            cwd=self.folder,
            input=stdin,
            capture_output=True,
            text=True,
        )

    def client(self, address="127.0.0.1"):
        trust = ssl.create_default_context(cafile=self.folder / "ca.pem")
        transport = httpx.HTTPTransport(verify=trust, local_address=address)
        client = httpx.Client(base_url=self.url, transport=transport, timeout=120)
        return self._stack.enter_context(client)

    def wait_until_up(self, url, *processes):
        def is_up():
            for process in processes:
                assert process.poll() is None, process.log.read_text()
            with suppress(httpx.TransportError):
                return client.get(url).is_success

        client = self.client()
        wait_for(is_up, 600)
