"""Word writes a sign as the letter that has its place in a symbol font: μ is "m" in Symbol."""

import re

_PRIVATE = 0xF000
UNKNOWN = re.compile("[\ue000-\ue1ff\uf021-\uf0b6\uf0b8-\uf0ff]")
"""A place in OpenSymbol or another symbol font, other than that of the bullet in Word's lists."""
_SYMBOL = dict(
    zip(
        [*range(0x20, 0x7F), *range(0xA0, 0xE6), 0xF1, 0xF2],
        " !∀#∃%&∋()*+,−./0123456789:;<=>?≅ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ[∴]⊥_"
        "‾αβχδεφγηιϕκλμνοπθρστυϖωξψζ{|}∼"
        " ϒ′≤⁄∞ƒ♣♦♥♠↔←↑→↓°±″≥×∝∂•÷≠≡≈…|—↵ℵℑℜ℘⊗⊕∅∩∪⊃⊇⊄⊂⊆∈∉∠∇®©™∏√⋅¬∧∨⇔⇐⇑⇒⇓◊⟨®©™∑⟩∫",
        strict=True,
    )
)
_WINGDINGS = dict(
    zip(map(ord, " \xa0JKLlnoqv§¨Øßàáâçèïðóûüýþ"), "  ☺😐☹●■□❑❖▪☐➢←→↑↓←→⇦⇨⇔✗✓☒☑", strict=True)
)
_FONTS = {"symbol": _SYMBOL, "wingdings": _WINGDINGS}
_OTHERS = ("wingdings 2", "wingdings 3", "webdings", "mt extra", "zapf dingbats", "zapfdingbats")
_FONTS |= {name: {0x20: " ", 0xA0: " "} for name in _OTHERS}
_PLACE = re.compile("[\x21-\xff\uf020-\uf0ff]")


def as_shown(text: str, font: str) -> str:
    """The characters that the font shows. Those that cannot be told match `UNKNOWN`."""
    if (known := _FONTS.get(font.lower())) is None:
        return text

    def shown(found: re.Match[str]) -> str:
        place = ord(found[0]) & 0xFF
        return known.get(place, chr(_PRIVATE + place))

    return _PLACE.sub(shown, text)
