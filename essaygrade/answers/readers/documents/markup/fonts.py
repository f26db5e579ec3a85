"""Word writes a sign as the letter that has its place in a symbol font: μ is "m" in Symbol."""

import re

UNKNOWN = "\ufffd"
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
_PICTORIAL = {"wingdings 2", "wingdings 3", "webdings", "mt extra"}
_PLACE = re.compile("[\x21-\xff\uf020-\uf0ff]")
_PRIVATE_PLACE = re.compile("[\uf020-\uf0ff]")


def as_shown(text: str, font: str) -> str:
    """The characters that the font shows, with `UNKNOWN` for any that cannot be told."""
    if font in _FONTS or font in _PICTORIAL:
        signs = _FONTS.get(font, {0xA0: " "})
        return _PLACE.sub(lambda found: signs.get(ord(found[0]) & 0xFF, UNKNOWN), text)
    # Without the font's name, only the bullet of Word's lists is sure.
    return _PRIVATE_PLACE.sub(UNKNOWN, text.replace("\uf0b7", "•"))
