"""Getting pandoc, doing without it, and its caps."""

import hashlib
import io
import platform
import sys
import tarfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from types import SimpleNamespace

import psutil
import pytest
import zstandard
from django.core.management import CommandError, call_command

from essaygrade.answers.models import Answer
from essaygrade.answers.readers import limits, read_document
from essaygrade.answers.readers.documents.pandoc import (
    PandocUnavailable,
    find_pandoc,
    program,
    running,
    to_html,
)
from essaygrade.answers.readers.errors import UnreadableFile
from essaygrade.operations.management.commands import fetchmodel
from lti.lms.attachments import fetch_document
from tests.support.clients.pages import UploadPage
from tests.support.samples.documents import as_zip
from tests.support.samples.office import docx_of, paragraph, run
from tests.support.site import wait_for

SCRIPT = b'#!/bin/sh\n[ "$1" = --version ] && echo pandoc 3.12 && exit\n'


def powers(text, times=1):
    return docx_of(paragraph(run(text), run("2", '<w:vertAlign w:val="superscript"/>')) * times)


def conda_package():
    packed, member = io.BytesIO(), tarfile.TarInfo("bin/pandoc")
    member.size = len(SCRIPT)
    with tarfile.open(fileobj=packed, mode="w") as files:
        files.addfile(member, io.BytesIO(SCRIPT))
    return as_zip({"pkg-pandoc-3.12-0.tar.zst": zstandard.compress(packed.getvalue())})


@pytest.fixture
def channel(monkeypatch, settings, tmp_path):
    served = SimpleNamespace(package=conda_package(), status=200, asked=[])

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            served.asked.append(self.path)
            self.send_response(served.status)
            self.send_header("Content-Length", len(served.package))
            self.end_headers()
            self.wfile.write(served.package)

    build = ("any/pandoc-3.12-0", hashlib.sha256(served.package).hexdigest())
    settings.PANDOC = ""
    monkeypatch.setattr(program, "BUILDS", {(platform.system(), platform.machine()): build})
    monkeypatch.setattr(sys, "prefix", str(tmp_path))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    program._found.cache_clear()
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        monkeypatch.setattr(program, "CHANNEL", f"http://127.0.0.1:{server.server_port}")
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield served
        server.shutdown()
    program._found.cache_clear()


def test_pandoc_is_fetched_once_into_the_environment(channel, tmp_path, capsys):
    with ThreadPoolExecutor(4) as pool:
        (path,) = set(pool.map(lambda _: find_pandoc(), range(4)))
    call_command("fetchmodel", "--only-pandoc")
    assert path in capsys.readouterr().out
    assert Path(path).read_bytes() == SCRIPT and Path(path).is_relative_to(tmp_path / "libexec")
    assert channel.asked == ["/any/pandoc-3.12-0.conda"]


@pytest.mark.parametrize("is_terminal", [True, False])
def test_the_download_shows_its_progress_only_in_a_terminal(channel, monkeypatch, is_terminal):
    monkeypatch.setattr(sys, "stderr", shown := io.StringIO())
    shown.isatty = lambda: is_terminal
    call_command("fetchmodel", "--only-pandoc")
    assert ("pandoc: 100%" in shown.getvalue()) == is_terminal


def test_an_environment_that_cannot_be_written_to_leaves_it_to_the_cache(
    channel, monkeypatch, tmp_path
):
    monkeypatch.setattr(sys, "prefix", str(tmp_path / "absent"))
    assert Path(find_pandoc()).is_relative_to(tmp_path / "cache")


@pytest.mark.parametrize(
    ("fault", "cause"), [({"package": b"other"}, "checksum"), ({"status": 503}, "downloaded")]
)
def test_a_failed_download_keeps_nothing_and_is_tried_again(channel, fault, cause):
    sound = vars(channel).copy()
    vars(channel).update(fault)
    with pytest.raises(CommandError, match=f"{cause}.*ESSAYGRADE_PANDOC"):
        call_command("fetchmodel", "--only-pandoc")
    vars(channel).update(sound)
    assert Path(find_pandoc()).read_bytes() == SCRIPT


def own_program(settings, folder, script):
    path = folder / "pandoc"
    path.write_bytes(script)
    path.chmod(0o755)
    settings.PANDOC = str(path)


def test_an_old_pandoc_is_refused(settings, tmp_path):
    own_program(settings, tmp_path, SCRIPT.replace(b"3.12", b"2.17"))
    with pytest.raises(PandocUnavailable, match="too old"):
        find_pandoc()


def test_without_pandoc_nothing_is_stored_or_remembered(settings, tmp_path, teacher, course):
    content, usual = powers("Unread 10"), settings.PANDOC
    settings.PANDOC = str(tmp_path / "absent")
    (path := tmp_path / "ada.docx").write_bytes(content)
    with pytest.raises(CommandError, match="ESSAYGRADE_PANDOC") as refusal:
        call_command("read", path)
    assert refusal.value.returncode == 2
    with pytest.raises(PandocUnavailable):
        fetch_document("ada.docx", len(content), lambda: content, [])
    assert "ESSAYGRADE_PANDOC" in UploadPage(teacher, course, {"ada.docx": content}).text
    assert not Answer.objects.exists()
    settings.PANDOC = usual
    assert read_document("ada.docx", content).text == "Unread 10²"


def test_pandocs_memory_is_capped(monkeypatch):
    monkeypatch.setattr(limits, "MAX_CONVERTING_BYTES", 120 << 20)
    monkeypatch.setattr(limits, "MAX_CONVERTING_SECONDS", 3600)
    with pytest.raises(UnreadableFile, match="limit of 120 MB"):
        to_html(b"a <b>c</b>" * 200_000, "html")
    assert read_document("a.docx", powers("Next")).text == "Next²"


@pytest.mark.parametrize("work", [b"exec sleep 60", b"sleep 60; exit"], ids=["itself", "wrapped"])
def test_pandocs_time_is_capped(monkeypatch, settings, tmp_path, work):
    own_program(settings, tmp_path, SCRIPT + work)
    started = time.monotonic()
    monkeypatch.setattr(limits, "MAX_CONVERTING_SECONDS", 0.1)
    assert "0.1 seconds" in read_document("a.docx", powers(f"Slow {work}")).problem
    assert time.monotonic() - started < 30


def test_pandocs_output_is_capped(settings, tmp_path):
    own_program(settings, tmp_path, SCRIPT + b"exec cat /dev/zero\n")
    assert "limit of 20 MB" in read_document("a.docx", powers("Endless")).problem


@pytest.mark.parametrize(
    "ending", [b"kill -KILL $$", b"kill -TERM $$", b"exit 1", b"exit 251"], ids=str
)
def test_a_pandoc_that_is_stopped_or_cannot_work_is_not_the_files_fault(settings, tmp_path, ending):
    own_program(settings, tmp_path, SCRIPT + ending)
    with pytest.raises(PandocUnavailable, match="Try again"):
        read_document("a.docx", powers("Stopped"))


def test_a_machine_out_of_threads_is_not_the_files_fault(monkeypatch):
    def refuse(_thread):
        raise RuntimeError("can't start new thread")

    monkeypatch.setattr(threading.Thread, "start", refuse)
    running._pool.cache_clear()
    with pytest.raises(PandocUnavailable, match="Try again"):
        read_document("a.docx", powers("Crowded"))


def test_a_file_on_which_a_working_pandoc_fails_is_flagged(settings, tmp_path):
    own_program(settings, tmp_path, SCRIPT + b'read source; [ "$source" = html ] && echo')
    assert "damaged" in read_document("a.docx", powers("Odd")).problem


@pytest.fixture
def elsewhere(channel, monkeypatch, tmp_path):
    """Makes the machine one without a build of its own, on whose PATH is only `tmp_path`."""

    def become(system, machine):
        (build,) = program.BUILDS.values()
        monkeypatch.setattr(program, "BUILDS", {("Darwin", "x86_64"): build})
        monkeypatch.setattr(platform, "system", lambda: system)
        monkeypatch.setattr(platform, "machine", lambda: machine)
        monkeypatch.setenv("PATH", str(tmp_path))

    return become


@pytest.mark.parametrize(("version", "folder"), [(b"3.12", "."), (b"2.17", "libexec/essaygrade")])
def test_apple_silicon_prefers_a_recent_pandoc_on_the_path(elsewhere, tmp_path, version, folder):
    elsewhere("Darwin", "arm64")
    own_program(SimpleNamespace(), tmp_path, SCRIPT.replace(b"3.12", version))
    assert Path(find_pandoc()).parent == tmp_path / folder


def test_without_a_build_fetchmodel_says_what_to_install(elsewhere, monkeypatch, capsys):
    elsewhere("Windows", "AMD64")
    monkeypatch.setattr(fetchmodel.Command, "_fetch_models", lambda _self: None)
    call_command("fetchmodel")
    assert "Install pandoc 3.9 or later" in capsys.readouterr().out
    with pytest.raises(CommandError, match="not on the PATH"):  # as the Docker build must
        call_command("fetchmodel", "--only-pandoc")


def test_pandoc_fetches_nothing_that_a_page_names(request, settings):
    real, served = find_pandoc(), request.getfixturevalue("channel")
    settings.PANDOC = real
    page = f'<p>Ice</p><iframe src="{program.CHANNEL}/marks.html"></iframe>'
    assert "Ice" in to_html(page.encode(), "html-raw_html") and served.asked == []


def test_pandoc_takes_documents_in_turn_and_then_ends_with_their_traces():
    def children():
        return {one.pid for one in psutil.Process().children()}

    before = children()
    texts = [f"{number} %0a\n" for number in range(20)]
    read = [to_html(f"<pre><code>{text}x</code></pre>".encode(), "html") for text in texts]
    assert read == [f"<pre><code>{text}x</code></pre>" for text in texts]
    wait_for(lambda: children() <= before, 10)
