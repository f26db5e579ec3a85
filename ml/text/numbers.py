"""One spelling for each number. What could be two different numbers stays as it was written."""

import re

from ml.text.quantities import MEASURES

_NUMERAL_OR_BRACKET = re.compile(
    r"""(?<![\w.])(?:[1-9]\d{0,2}(?:[ ]0\d\d|['\xa0\u2009\u202f]\d{3})(?:\s\d{3}|'\d{3})*(?!\d)
    | \d+ | (?<![)\]])(?=\.\d))(?:[.,]\d+)*
    | [][(){}]""",
    re.VERBOSE,
)
_GROUPED = re.compile(r"([1-9]\d{0,2}([.,])\d{3}(?:\2\d{3})*)(?:(?!\2)[.,](\d+))?")
_DECIMAL = re.compile(r"(0|[1-9]\d*|)[.,](\d+)")
_THOUSANDS_SIGN = {"en": ",", "de": "."}
_LABEL = re.compile(r"(?:[^\W\d]{4}\.?|[A-Z]\w{1,2}\.?|[§#])\s?$")
_NEXT_WORD = re.compile(r"\s?([^\W\d]+|\S)")
_CONTEXT = 12


def respell_numbers(text: str, language: str) -> str:
    """The text with 0.5 for .5, 0.50 and 0,5, and 1000 for 1,000 where that is a thousand."""
    depth = 0

    def respell(found: re.Match[str]) -> str:
        nonlocal depth
        written = found[0]
        if not written[-1].isdigit():
            depth = depth + 1 if written in "([{" else max(0, depth - 1)
        if len(written) == 1 or written.isdigit():
            return written
        before = text[max(0, found.start() - _CONTEXT) : found.start()]
        after = _NEXT_WORD.match(text[found.end() : found.end() + _CONTEXT])
        following = after[1].lower() if after else ""
        is_amount = following in MEASURES or before.rstrip()[-1:] in set("$€£")
        # The point (2,5), the interval ]0,1[ and the roots x = 2,3.
        lists_roots = language == "en" and before.rstrip().endswith("=") and written[0] != "0"
        if "," in written and not is_amount and (depth or following == "[" or lists_roots):
            return written.replace(",", ", ")
        # Version 3.10 is not version 3.1.
        is_label = not is_amount and (written.endswith(".10") or bool(_LABEL.search(before)))
        return _number(re.sub(r"[\s']", "", written), language, is_label)

    return _NUMERAL_OR_BRACKET.sub(respell, text)


def _number(written: str, language: str, is_label: bool) -> str:
    if grouped := _GROUPED.fullmatch(written):
        whole, sign, fraction = grouped.groups("")
        if not fraction and whole.count(sign) == 1 and sign != _THOUSANDS_SIGN.get(language):
            return written
        whole = whole.replace(sign, "")
    elif decimal := _DECIMAL.fullmatch(written):
        whole, fraction = decimal[1] or "0", decimal[2]
    else:
        return written.replace(",", ", ")
    if whole == "0" or not is_label:
        fraction = fraction.rstrip("0")
    return f"{whole}.{fraction}" if fraction else whole
