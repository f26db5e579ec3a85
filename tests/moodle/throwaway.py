"""A Moodle of the tests' own, made from a source tree that is left as it is.

    python -m tests.moodle.throwaway SOURCE [--cache FOLDER] -- PYTEST_ARGUMENTS
    python -m tests.moodle.throwaway SOURCE [--cache FOLDER] --keep

With `--keep` it runs until interrupted, and prints the variables that point pytest at it.
"""

import argparse
import hashlib
import os
import secrets
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from urllib.parse import urlsplit

import requests

from tests.support.services import empty_database, postgresql
from tests.support.site import free_port, wait_for

PHP = ["php", "-d", "max_input_vars=5000", "-d", "memory_limit=1G"]
_CONFIG = """<?php
unset($CFG);
global $CFG;
$CFG = (object) [
    'dbtype' => 'pgsql', 'dblibrary' => 'native', 'dbhost' => '127.0.0.1', 'dbname' => '{name}',
    'dbuser' => 'test', 'dbpass' => '', 'prefix' => 'mdl_', 'dboptions' => ['dbport' => {dbport}],
    'wwwroot' => '{url}', 'dataroot' => __DIR__ . '/../data', 'admin' => 'admin',
    // Nothing leaves this machine: all but loopback goes to a port on which nobody listens.
    'proxyhost' => '127.0.0.1', 'proxyport' => {closed}, 'proxybypass' => 'localhost, 127.0.0.1',
    'curlsecurityblockedhosts' => '', 'curlsecurityallowedport' => '',
    'noemailever' => true, 'disableupdatenotifications' => true, 'updateautocheck' => 0,
    'debug' => E_ALL, 'debugdisplay' => 0,
];
require_once(__DIR__ . '/lib/setup.php');
"""


def php(script, *arguments):
    done = subprocess.run([*PHP, script, *map(str, arguments)], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout[-3000:] + done.stderr[-3000:]
    return done.stdout


def web_root(code):
    """From 5.1 on, what is served is in a folder of its own."""
    return code / "public" if (code / "public/version.php").exists() else code


@contextmanager
def throwaway_moodle(source, cache=None):
    """Yields its address and its folder of code. A `cache` saves the next run the installation."""
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="moodle-")))
        code, port = folder / "code", free_port()
        shutil.copytree(source, code, ignore=_left_out(source))
        database = empty_database(stack.enter_context(postgresql()))
        closed = stack.enter_context(socket.socket())
        closed.bind(("127.0.0.1", 0))
        url, parts = f"http://127.0.0.1:{port}", urlsplit(database)
        (code / "config.php").write_text(
            _CONFIG.format(
                name=parts.path[1:], dbport=parts.port, url=url, closed=closed.getsockname()[1]
            )
        )
        (folder / "data").mkdir()
        _install(code, database, cache)
        stack.enter_context(_serving(code, port))
        yield url, code


def _left_out(source):
    root = web_root(source)
    own = {source / "config.php", source / ".git", source / "node_modules"}
    own.add(root / "local/essaygrade")
    return lambda folder, names: [name for name in names if Path(folder, name) in own]


def _install(code, database, cache):
    version = hashlib.sha256((web_root(code) / "version.php").read_bytes()).hexdigest()[:16]
    kept, files = cache and cache / version, code.parent / "data/filedir"
    if kept and (kept / "database.sql").exists():
        shutil.copytree(kept / "filedir", files)
        restore = ["psql", "-q1", "-v", "ON_ERROR_STOP=1", "-f", kept / "database.sql", database]
        subprocess.run(restore, check=True, stdout=subprocess.DEVNULL)
        return
    php(
        code / "admin/cli/install_database.php",
        *("--agree-license", "--fullname=Throwaway", "--shortname=throwaway"),
        *(f"--adminpass=Pw-1{secrets.token_hex(8)}", "--adminemail=admin@example.com"),
    )
    if kept:
        shutil.copytree(files, kept / "filedir", dirs_exist_ok=True)
        subprocess.run(["pg_dump", "-f", kept / "partial.sql", database], check=True)
        (kept / "partial.sql").rename(kept / "database.sql")


@contextmanager
def _serving(code, port):
    options = ["-d", "opcache.enable_cli=1", "-d", "opcache.revalidate_freq=0"]
    with (code.parent / "server.log").open("w") as log:
        server = subprocess.Popen(
            [*PHP, *options, "-S", f"127.0.0.1:{port}", "-t", web_root(code)],
            # Moodle and essaygrade each call the other while it waits for an answer.
            env=os.environ | {"PHP_CLI_SERVER_WORKERS": "6"},
            stdout=log,
            stderr=log,
            start_new_session=True,
        )

    def is_up():
        with suppress(requests.ConnectionError):
            return requests.get(f"http://127.0.0.1:{port}/mod/lti/certs.php").ok

    try:
        wait_for(is_up)
        yield
    finally:
        os.killpg(server.pid, signal.SIGTERM)
        server.wait()


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("source", type=lambda given: Path(given).resolve())
    parser.add_argument("--cache", type=Path)
    parser.add_argument("--keep", action="store_true")
    given = sys.argv[1:]
    end = given.index("--") if "--" in given else len(given)
    options = parser.parse_args(given[:end])
    if not (web_root(options.source) / "version.php").exists():
        parser.error(f"{options.source} is not a Moodle source tree")
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))
    with throwaway_moodle(options.source, options.cache) as (url, code):
        variables = {"TEST_MOODLE_URL": url, "TEST_MOODLE_FOLDER": str(code)}
        if options.keep:
            print("export", *(f"{name}={value}" for name, value in variables.items()), flush=True)
            with suppress(KeyboardInterrupt):
                signal.pause()
            return 0
        command = [sys.executable, "-m", "pytest", *given[end + 1 :]]
        return subprocess.run(command, env=os.environ | variables).returncode


if __name__ == "__main__":
    sys.exit(main())
