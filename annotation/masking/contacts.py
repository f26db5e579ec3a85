"""Phone numbers, postal addresses, links and handles, known by their looks."""

import re
from collections.abc import Iterator

import phonenumbers

from annotation.masking.replacing import ADDRESS, HANDLE, LINK, PHONE, Found

# Where a number without its country's code may be from.
_REGIONS = {"en": ("GB", "US", "AU", "IN"), "sv": ("SE", "FI"), "de": ("DE", "AT", "CH")}
# As word processors replace them. Each is one character for one, so places stay.
_PLAIN = str.maketrans("\u2010\u2011\u2012\u2013\u2014\u2212\xa0\u2009\u202f", "------   ")
_DIGITS = re.compile(r"(?<![\w.,/+-])(?:\+ ?)?\(?\d(?:[ ()./-]{0,3}\d){6,15}(?![\w%]|[.,]\d)")
_AS_PHONES_ARE_WRITTEN = re.compile(r"\+|\(?0\d|(?:1[ .-])?\(?\d{3}\)?[ .-]?\d{3}[ .-]\d{4}$")
_DATE_OR_YEARS = re.compile(r"\d\d?[./-]\d\d?[./-]\d{4}|(?:(?:1\d|20)\d\d\W{0,3}){2,}")
_CALLING = re.compile(
    r"\b(?:call|text|ring|reach|phone|mobile|cell|tel|whatsapp|my number|puh\w*|soit\w+|numeroni"
    r"|telefon\w*|handy\w*)\b\D{0,25}$",
    re.IGNORECASE,
)

_LINK = re.compile(
    r"(?i:\bhttps?://|\bwww\.)\S+(?<![.,;:!?)\]”\"'])"
    r"|(?<![\w@.-])(?:[a-z0-9][\w-]{1,60}\.){1,4}(?:com|org|net|edu|gov|io|info|blog|fi|se|de|uk)\b"
    r"(?:/\S*(?<![.,;:!?)\]”\"']))?"
    r"|(?<![\w@.-])[a-z0-9][\w-]{1,60}\.[a-z]{2,6}/\w\S*(?<![.,;:!?)\]”\"'])"
)
_AT_HANDLE = re.compile(r"(?<![\w@.])@[^\W\d][\w.]{1,30}(?<!\.)")
_NAMED_HANDLE = re.compile(
    r"\b(?:insta(?:gram)?|snap(?:chat)?|tik ?tok|twitter|discord|facebook|youtube|twitch|reddit"
    r"|user ?name|handle|gamertag)\b[^\n.]{0,20}?\s"
    r"((?=[\w.#]{4})[a-z]{1,30}(?:[_#\d]|\.[a-z]+[_\d])[\w.#]{0,30}(?<!\.))",
    re.IGNORECASE,
)

_CAPITALISED = r"[A-ZÀ-Þ][\w'’-]{1,30}"
_STREET = (
    r"(?i:street|st|road|rd|avenue|ave|lane|ln|drive|close|way|court|crescent|boulevard|blvd|place"
    r"|terrace|gardens|grove|square|row|mews|circle|parkway|highway|hill)"
)
_UK_POSTCODE = r"[A-Z]{1,2}\d[A-Z\d]? ?\d[ABD-HJLNP-UW-Z]{2}"
_TOWN = rf"(?:,? {_CAPITALISED}){{0,3}},? (?:(?i:{_UK_POSTCODE})\b|[A-Z]{{2}} \d{{5}})"
_POST_TOWN = rf"(?:,? \d{{3}} ?\d{{2}} {_CAPITALISED})?"
_POSTAL = re.compile(
    rf"\b(?:(?i:flat|apartment|apt\.?) \w{{1,4}},? )?\d{{1,5}}[A-Za-z]?,? "
    rf"(?:[NSEW]\.? )?(?:(?:{_CAPITALISED}|\d+(?:st|nd|rd|th)) ){{1,3}}{_STREET}\b"
    rf"(?:\.?,? (?i:flat|apartment|apt\.?) \w{{1,4}}\b)?(?:{_TOWN})?"
    rf"|\b{_CAPITALISED}(?:katu|kadu|tie|kuja|polku|raitti|väg|gata|gränd|stra(?:ß|ss)e|str\.|weg"
    rf"|platz|gasse|allee|straat|laan)\w{{0,4}} \d{{1,3}}"
    rf"(?: ?[A-Za-z]\b(?: \d{{1,3}})?)?\b{_POST_TOWN}"
    r"|(?i:\bP\.? ?O\.? Box \d{1,6}\b)"
    r"|(?<=\bat )\d{1,5} (?:[a-z]{2,20} ){1,2}(?:street|road|avenue|lane|drive)\b"
    rf"|\b\d{{1,3}},? (?:rue|avenue|boulevard) (?:d\w{{1,2}} |la ){{0,2}}{_CAPITALISED}{_POST_TOWN}"
)
_POSTCODE = re.compile(rf"\b{_UK_POSTCODE}\b")


def contacts_in(text: str, language: str, *, is_prose: bool) -> Iterator[Found]:
    text = text.translate(_PLAIN)
    for one in _DIGITS.finditer(text):
        if _is_phone(one, language):
            yield *one.span(), PHONE
    yield from ((*one.span(), LINK) for one in _LINK.finditer(text))
    yield from ((*one.span(), ADDRESS) for one in _POSTAL.finditer(text))
    yield from ((*one.span(1), HANDLE) for one in _NAMED_HANDLE.finditer(text))
    yield from ((*one.span(), ADDRESS) for one in _POSTCODE.finditer(text))
    # In a short answer, a plain "@override" could be code.
    handles = (one for one in _AT_HANDLE.finditer(text) if is_prose or not one[0][1:].isalpha())
    yield from ((*one.span(), HANDLE) for one in handles)


def _is_phone(digits: re.Match[str], language: str) -> bool:
    written = digits[0]
    if _DATE_OR_YEARS.fullmatch(written):
        return False
    if _CALLING.search(digits.string[max(0, digits.start() - 40) : digits.start()]):
        return True
    is_binary = set(written) <= set("01 ")
    if is_binary or not _AS_PHONES_ARE_WRITTEN.match(written):
        return False
    regions = (*_REGIONS.get(language, (language.upper(),)), "GB")
    # A bare run of digits is left to be masked as a student's number.
    return not written.isdigit() and any(
        phonenumbers.is_possible_number_string(written, region) for region in regions
    )
