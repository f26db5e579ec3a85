"""Formulas keep their value as text. The samples are model-written."""

import math
import random
import re
import unicodedata

import pytest

from essaygrade.answers.readers import html_text, unread_in

HALF = "<mfrac><mn>1</mn><mn>2</mn></mfrac>"


def canvas(latex):
    return f'<img class="equation_image" data-equation-content="{latex}">'


@pytest.mark.parametrize(
    ("latex", "text"),
    [
        (r"\frac{a + b}{c}", "(a+b)/c"),
        (r"\frac{1}{2x}", "1/(2x)"),
        (r"\frac12x", "(1/2)x"),
        (r"2\frac{1}{2}\text{ cups}", "2 1/2 cups"),
        (r"2\frac{1}{2}x", r"\(2\frac{1}{2}x\)"),
        (r"[1,2\frac12]", r"\([1,2\frac12]\)"),
        (r"6\div\frac{1}{2}", "6÷(1/2)"),
        (r"\sqrt{5}x+\sqrt[3]{2y}", "(√5)x+∛(2y)"),
        (r"10^{3}\times x^{a+b}", "10³×x^(a+b)"),
        ("x^{2^n}", "x^(2ⁿ)"),
        ("{x^2}^3", r"\({x^2}^3\)"),
        (r"\sin^2 x\le\cos\left( 90^\circ \right)", "sin² x ≤ cos(90°)"),
        (r"\mathrm{H_2O}", "H₂O"),
        (r"\frac{dy}{dx}=\pi", "dy/dx = π"),
        (r"\int_0^1 x\,dx", r"\(\int_0^1 x\,dx\)"),
        (r"\frac{1}{", r"\(\frac{1}{\)"),
    ],
)
def test_a_formula_is_on_a_line_only_where_that_cannot_be_misread(latex, text):
    assert html_text(canvas(latex)) == text


@pytest.mark.parametrize(
    ("sentence", "text"),
    [
        ("It is # of it.", "It is 1/2 of it."),
        ("2#", "2 1/2"),
        ("<b>2</b> # cups", "2 1/2 cups"),
        ("#x", "(1/2)x"),
        ("# x", "(1/2) x"),
        ("6 / #", "6 / (1/2)"),
        ("#<sup>2</sup>", "(1/2)²"),
        ("##", "(1/2)(1/2)"),
        ("<math><mn>2</mn></math>#", "2 1/2"),
        ("2#x", r"2\(\frac{1}{2}\)x"),
        ("4<sup>#</sup>", "4^(1/2)"),
    ],
)
def test_the_text_beside_a_fraction_does_not_run_into_it(sentence, text):
    assert html_text(sentence.replace("#", f"<math>{HALF}</math>")) == text


@pytest.mark.parametrize(
    "html",
    [
        f"<math display='block'>{HALF}</math>",
        "<m:math><m:mfrac><m:mn>1</m:mn><m:mn>2</m:mn></m:mfrac></m:math>",
        rf'<math><semantics>{HALF}<annotation encoding="application/x-tex">\frac12</annotation>'
        "</semantics></math>",
        canvas(r"\frac12") + f'<span class="hidden-readable"><math>{HALF}</math></span>',
        r'<img class="equation_image" alt="LaTeX: \frac12">',
        r'<span class="MathJax_Preview"><a href="https://x.org/t"><img class="texrender" '
        r'alt="\frac12"></a></span><script type="math/tex">\frac12</script>',
        r'<img class="texrender" alt="\frac12">',
        f"<mjx-container><svg></svg><mjx-assistive-mml><math>{HALF}</math></mjx-container>",
        f'<span class="katex"><math>{HALF}</math><span class="katex-html">21</span></span>',
        '<img data-mathml="«math»«mfrac»«mn»§#49;«/mn»«mn»2«/mn»«/mfrac»«/math»" alt="1 half">',
        "«math xmlns=¨x¨»«mfrac»«mn»1«/mn»«mn»2«/mn»«/mfrac»«/math»",
        r'<span class="math inline">\(\frac{1}{2}\)</span>',
    ],
)
def test_each_editors_formula_is_read_once(html):
    assert (html_text(f"Is {html} right?"), unread_in(html)) == ("Is 1/2 right?", ())


def test_typed_latex_stays_as_typed():
    typed = r"\( \frac{1}{2} \) or $$x^2$$"
    assert html_text(f'<span class="nolink">{typed}</span>') == typed


def test_mathml_that_needs_more_than_a_line_becomes_latex():
    rows = "<mtr><mtd><mn>1</mn></mtd><mtd><mover><mi>x</mi><mo>¯</mo></mover></mtd></mtr>" * 2
    matrix = f'<math display="block"><mfenced open="{{"><mtable>{rows}</mtable></mfenced></math>'
    assert html_text(matrix) == (
        r"\[\left\{\begin{matrix}1 & \overline{x} \\ 1 & \overline{x}\end{matrix}\right)\]"
    )


def test_displayed_formulas_have_a_line_each():
    shown = '<math display="block"><mi>x</mi><mo>=</mo><mn>1</mn></math>'
    assert html_text(shown * 2) == "x = 1\nx = 1"


def arithmetic(chance, depth):
    """MathML, its value, and whether it needs brackets to be a factor."""
    kind = chance.choice("nnxm" if depth == 0 else "+*j/^r")
    number = chance.randint(2, 12)
    if kind == "n":
        return f"<mn>{number}</mn>", number, False
    if kind == "x":
        return "<mi>x</mi>", 1.7, False
    if kind == "m":
        return f"<mrow><mn>{number}</mn>{HALF}</mrow>", number + 0.5, True
    first, second = (arithmetic(chance, chance.randrange(depth)) for _ in range(2))
    (one, a, _), (other, b, _) = first, second
    left, right = (f"<mfenced>{x}</mfenced>" if is_sum else x for x, _, is_sum in (first, second))
    power = f"<msup><mfenced>{one}</mfenced>{other}</msup>"
    return {
        "+": (f"<mrow>{one}<mo>+</mo>{other}</mrow>", a + b, True),
        "*": (f"<mrow>{left}<mo>×</mo>{right}</mrow>", a * b, False),
        "j": (f"<mrow>{left}<mi>x</mi></mrow>", a * 1.7, False),
        "/": (f"<mfrac>{one}{other}</mfrac>", a / b, False),
        "^": (power, a**b, False) if b < 13 and a < 99 else first,
        "r": (f"<msqrt>{one}</msqrt>", math.sqrt(a), False),
    }[kind]


def value_of(line):
    """As the least helpful reader would: what is written side by side belongs together."""
    line = re.sub("[⁰¹²³⁴-⁹⁺⁽⁾ˣ]+", lambda up: f"^({unicodedata.normalize('NFKC', up[0])})", line)
    tokens = ["", *re.findall(r"\d+ 1/2|\d+|\S", line)[::-1]]

    def take(*signs):
        return tokens[-1] in signs and tokens.pop()

    def single():
        if take("√"):
            return math.sqrt(side_by_side())
        if take("("):
            value = total()
            assert take(")")
            return value
        token = tokens.pop()
        return 1.7 if token == "x" else int(token.split()[0]) + 0.5 * (" " in token)

    def side_by_side():
        value = 1
        while tokens[-1] not in ("", "+", "×", "/", ")"):
            take("·")
            base = single()
            value *= base ** single() if take("^") else base
        return value

    def product():
        value = side_by_side()
        while sign := take("×", "/"):
            value = value * side_by_side() if sign == "×" else value / side_by_side()
        return value

    def total():
        value = product()
        return value + total() if take("+") else value

    value = total()
    assert tokens == [""]
    return value


def test_a_formula_has_the_same_value_on_a_line():
    chance = random.Random(20)
    formulas = [arithmetic(chance, 4) for _ in range(600)]
    read = [(html_text(f"<math>{mathml}</math>"), value) for mathml, value, _ in formulas]
    lines = [(line, value) for line, value in read if not line.startswith("\\")]
    assert len(lines) > 500
    for line, value in lines:
        assert value_of(line) == pytest.approx(value), line
