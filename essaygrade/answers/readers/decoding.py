"""A text file's letters, and what the instructor needs to check them if it is not Unicode."""

import re
from codecs import BOM_UTF8
from collections.abc import Sequence
from itertools import islice

from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from essaygrade.answers.records import Decoding
from ml.datasets.encodings import decode, encoding_of, is_unicode

ENCODINGS = {
    "utf-8": gettext_lazy("Unicode (UTF-8)"),
    "cp1252": gettext_lazy("Western European (Windows-1252)"),
    "mac-roman": gettext_lazy("Western European (Mac)"),
    "cp850": gettext_lazy("Western European (DOS)"),
    "cp1250": gettext_lazy("Central European (Windows-1250)"),
    "cp1257": gettext_lazy("Baltic (Windows-1257)"),
    "cp1251": gettext_lazy("Cyrillic (Windows-1251)"),
    "cp1253": gettext_lazy("Greek (Windows-1253)"),
    "cp1254": gettext_lazy("Turkish (Windows-1254)"),
    "cp1255": gettext_lazy("Hebrew (Windows-1255)"),
    "cp1256": gettext_lazy("Arabic (Windows-1256)"),
    "cp1258": gettext_lazy("Vietnamese (Windows-1258)"),
    "cp874": gettext_lazy("Thai (Windows-874)"),
    "cp932": gettext_lazy("Japanese (Shift JIS)"),
    "cp949": gettext_lazy("Korean (Windows-949)"),
    "gb18030": gettext_lazy("Simplified Chinese (GB 18030)"),
    "big5hkscs": gettext_lazy("Traditional Chinese (Big5)"),
}
_NOT_ASCII = re.compile(rb"[\x80-\xff][^\r\n]{0,200}")
_WORD_SO_FAR = re.compile(rb"[A-Za-z]*\Z")
_LONGEST_WORD = 20
_SAMPLES, _SAMPLE_LENGTH = 3, 30


def read_text(content: bytes, chosen: str = "") -> tuple[str, Decoding | None]:
    """The text, and how it was decoded if that is in doubt. `chosen` overrules only a guess."""
    guess = encoding_of(content)
    if is_unicode(guess):
        return decode(content, guess), None
    stray_line = None if chosen else _stray_line(content)
    decoding = Decoding(chosen or guess, _samples(content), stray_line)
    return decode(content, decoding.encoding), decoding


def name_of(encoding: str) -> str:
    return str(ENCODINGS.get(encoding, encoding))


def sample_in(decoding: Decoding, encoding: str) -> str:
    """How a few of the doubtful places read in an encoding."""
    readings = (decode(one, encoding)[:_SAMPLE_LENGTH] for one in decoding.samples)
    return " … ".join("".join(filter(str.isprintable, one)).strip() for one in readings)


def readings(decodings: Sequence[Decoding]) -> list[tuple[str, str]]:
    """The name of each encoding in use, with a sample."""
    first = {one.encoding: one for one in reversed(decodings)}
    return [(name_of(encoding), sample_in(one, encoding)) for encoding, one in first.items()]


def lost_letters(text: str) -> str:
    """The problem of a text in which a byte was no letter of its encoding."""
    return _("The letters shown as “�” could not be read.") if "\ufffd" in text else ""


def mixed_encodings(decoding: Decoding | None) -> str:
    """The problem of a file in which any guess would garble more letters than it mends."""
    if not decoding or not decoding.stray_line:
        return ""
    problem = _("The file is in UTF-8, but line %(number)s has a character in another encoding.")
    return problem % {"number": decoding.stray_line}


def _stray_line(content: bytes) -> int | None:
    try:
        content.decode()
    except UnicodeDecodeError as error:
        sound = content.decode(errors="ignore")
        letters = len(sound) - len(sound.encode("ascii", "ignore"))
        # Other encodings make a letter of UTF-8 only by chance, as Windows-1252 does of ß“.
        if letters > len(content) - len(sound.encode()) or content.startswith(BOM_UTF8):
            return 1 + max(content.count(end, 0, error.start) for end in (b"\n", b"\r"))
    return None


def _samples(content: bytes) -> tuple[bytes, ...]:
    """The first few places that are not ASCII, each from the start of its word."""
    samples = []
    for found in islice(_NOT_ASCII.finditer(content), _SAMPLES):
        before = content[max(0, found.start() - _LONGEST_WORD) : found.start()]
        samples.append(_WORD_SO_FAR.findall(before)[0] + found[0])
    return tuple(dict.fromkeys(samples))
