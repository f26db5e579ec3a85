"""Getting pandoc, doing without it, and its caps."""

import hashlib
import io
import platform
import sys
import tarfile
import threading
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from types import SimpleNamespace

import pytest
import zstandard
from django.core.management import CommandError, call_command

from essaygrade.answers.models import Answer
from essaygrade.answers.readers import limits, read_document
from essaygrade.answers.readers.documents.pandoc import PandocUnavailable, find_pandoc, program
from lti.lms.attachments import fetch_document
from tests.support.clients.pages import UploadPage
from tests.support.samples.documents import as_zip
from tests.support.samples.office import docx_of, paragraph, run

SCRIPT = b"#!/bin/sh\necho pandoc 3.12\n"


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
    monkeypatch.setattr(limits, "MAX_CONVERTING_BYTES", 40 << 20)
    assert "limit of 40 MB" in read_document("a.docx", powers("a b c d e f", 8000)).problem


def test_pandocs_time_is_capped(monkeypatch, settings, tmp_path):
    own_program(settings, tmp_path, SCRIPT + b'[ "$1" = --version ] || exec sleep 60\n')
    monkeypatch.setattr(limits, "MAX_CONVERTING_SECONDS", 0.1)
    assert "0.1 seconds" in read_document("a.docx", powers("Slow")).problem


def test_pandocs_output_is_capped(settings, tmp_path):
    own_program(settings, tmp_path, SCRIPT + b'[ "$1" = --version ] || exec cat /dev/zero\n')
    assert "limit of 20 MB" in read_document("a.docx", powers("Endless")).problem
