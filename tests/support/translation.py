"""The real catalogue in a made-up language, in which text that was never marked stands out."""

import os
import re
import shutil
import string

import pytest
from bs4 import BeautifulSoup
from django.core.management import call_command
from django.test import Client

# Django's own Russian has no Latin letters either, and has a decimal comma and several plurals.
LANGUAGE = "ru"

_CYRILLIC = "абцдефгхийклмнопярстувшжыз"
_LETTERS = str.maketrans(string.ascii_letters, _CYRILLIC + _CYRILLIC.upper())
_KEPT = re.compile(r"(%\(\w+\)[sd]|%[sd%]|\{\w*\}|<[^>]*>|&\w+;|\\.)")
_PHRASE = re.compile(r"[A-Za-z]{2,}(?:[ '][A-Za-z]+)*")
_ADDRESS_OR_DIGEST = re.compile(r"\w+://\S+|\b[\da-f]{10,}\b|(?<=Студент )\w{4}")
_SPOKEN = ("placeholder", "aria-label", "title", "alt", "data-confirm", "data-too-large")
_NOT_PROSE = "script, style, code, kbd, .brand, [translate=no]"
_NUMERIC = ("value", "min", "max", "step", "x", "y", "x1", "x2", "y1", "y2", "width", "height")


def write_pseudo_catalogue(folder):
    if not shutil.which("xgettext"):
        if os.environ.get("CI"):
            pytest.fail("CI must have GNU gettext")
        pytest.skip("needs GNU gettext, to extract the catalogue")
    call_command("translate", LANGUAGE, folder=folder)
    catalogue = folder / LANGUAGE / "LC_MESSAGES/django.po"
    header, *messages = catalogue.read_text("utf-8").split("\n\n")
    catalogue.write_text("\n\n".join([header, *map(_pseudo_translated, messages)]), "utf-8")
    call_command("translate", LANGUAGE, folder=folder, compile=True)


def in_cyrillic(text):
    return text.translate(_LETTERS)


def _pseudo_translated(message):
    """Every form of a plural gets the English plural."""
    lines = re.findall(r'(?m)^msgid\w* ((?:".*"\n)+)', message)[-1]
    parts = _KEPT.split(lines.strip().replace('"\n"', ""))
    parts[::2] = map(in_cyrillic, parts[::2])
    return re.sub(r'(?m)^(msgstr\S*) ""', lambda found: f"{found[1]} {''.join(parts)}", message)


def faults_in(markup, data):
    """Latin phrases that are no part of a text in `data`, and attributes with a decimal comma."""
    page = BeautifulSoup(markup, "html.parser")
    faults = {
        f'{name}="{element[name]}"'
        for name in _NUMERIC
        for element in page.select(f"[{name}]")
        if re.fullmatch(r"-?\d+,\d+%?", element[name])
    }
    for element in page.select(_NOT_PROSE):
        element.extract()
    texts = [*page.strings, *(one[name] for name in _SPOKEN for one in page.select(f"[{name}]"))]
    known = " ".join(" | ".join(data).casefold().split())
    for text in texts:
        for phrase in _PHRASE.findall(_ADDRESS_OR_DIGEST.sub("|", " ".join(text.split()))):
            # A passage can start in the middle of a word, but "to" is not excused by "potato".
            start = "" if phrase.count(" ") > 1 else r"\b"
            if not re.search(start + phrase.casefold(), known):
                faults.add(phrase)
    return faults


class Proofreader(Client):
    """A browser that asks for the made-up language, and notes the faults in each reply."""

    def __init__(self, user, data):
        super().__init__(SERVER_NAME="localhost", headers={"Accept-Language": LANGUAGE})
        self.data, self.faults, self.pages_read = data, {}, 0
        if user:
            self.force_login(user)

    def request(self, **request):
        response = super().request(**request)
        is_text = response.get("Content-Type", "").startswith(("text/html", "text/plain"))
        if is_text and not response.streaming and response.content:
            self.pages_read += 1
            for fault in faults_in(response.text, self.data):
                self.faults.setdefault(fault, request["PATH_INFO"])
        return response

    def assert_no_faults(self):
        by_page = {}
        for fault, path in self.faults.items():
            by_page.setdefault(path, []).append(fault)
        if by_page:
            lines = (f"{path}: {' | '.join(sorted(faults))}" for path, faults in by_page.items())
            pytest.fail("\n".join(["Not translated, where first seen:", *lines]), pytrace=False)
