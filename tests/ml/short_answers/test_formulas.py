"""Answers that differ inside a formula are different answers."""

import pytest

from ml.short_answers.guards import guarded
from ml.short_answers.twins import kinds_of, twins_of

PAIRS = [
    (r"\(\frac{1}{2}\)", r"\(\frac{2}{1}\)"),
    (r"\(\frac{a}{b} + \frac{b}{a}\)", r"\(\frac{a}{b} + \frac{a}{b}\)"),
    (r"\[\sin\theta\]", r"\[\cos\theta\]"),
    (r"$$\Delta x$$", r"$$\delta x$$"),
    (r"\(f(ab, c)\)", r"\(f(ab c)\)"),
    ("x^(a+b)", "x^(ab)"),
    ("x^(ab)", "x^(ac)"),
    ("(a+b)/(c+d)", "(a+b)/c+d"),
    ("2ⁿ", "2n"),
    ("xⁿ", "xn"),
    ("H₂O₂", "H₂O"),
]
PROSE = "When all of the terms have been collected " * 6 + "the result that we get is {} here."


@pytest.mark.parametrize("frame", ["{}", PROSE], ids=["alone", "in prose"])
@pytest.mark.parametrize("pair", PAIRS, ids=str)
def test_they_are_neither_twins_nor_of_a_kind_nor_the_reference(pair, frame):
    texts = [frame.format(one) for one in pair]
    # A group never holds two kinds.
    assert len(set(twins_of(texts, "en"))) == len(set(kinds_of(texts, "en"))) == 2
    own, other = guarded([0.3, 0.3], "What is it?", texts[0], texts, "en")
    assert own > 0.9 and other <= 0.3


@pytest.mark.parametrize("pair", [(r"\(a+b\)", r"\( a + b \)"), ("x^(a+b)", "x^(a + b)")], ids=str)
def test_spacing_in_a_formula_does_not_matter(pair):
    assert len(set(twins_of(pair, "en"))) == len(set(kinds_of(pair, "en"))) == 1
