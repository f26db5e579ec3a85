import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ml import split_sentences
from ml.text.languages import detect_language

CASES = {
    "abbreviations": ["Dr. Lee uses e.g. 3.5 g of salt.", "It works!"],
    "finnish": ["Suota on n. 30 % alasta, mm. Lapissa.", "Se sitoo esim. hiiltä."],
    "finnish without capitals": ["suo on tärkeä hiilivarasto.", "se pidättää myös vettä."],
    "a word that is also an abbreviation": ["That is enough for me.", "Driving is dear."],
    "a time of day": ["They wake at 6 a. m. every day.", "It is early."],
    "emoji before a boundary": ["I 😀 like it.", "So do 👩‍🔬 they."],
}
LINES = {
    "bullets": ["Reasons:", "- cleaner air", "• less noise", "* safer streets"],
    "numbers": ["1. Cleaner air", "2) Less noise", "(a) safer streets"],
    "unpunctuated": ["cars make the air in the city centre very dirty", "they are also loud"],
    "heading": ["Why cities should close their centres to cars", "They are loud."],
}


def split(text):
    return [text[start:end] for start, end in split_sentences(text)]


@pytest.mark.parametrize("sentences", CASES.values(), ids=CASES)
def test_running_text(sentences):
    assert split(" ".join(sentences)) == sentences


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\n\n"])
@pytest.mark.parametrize("lines", LINES.values(), ids=LINES)
def test_each_line_is_a_sentence(lines, line_end):
    assert split(line_end.join(lines)) == lines


def test_a_wrapped_line_continues():
    first = "Closing the centre would make the air much cleaner and\nthe streets quieter."
    assert split(f"{first} I agree.") == [first, "I agree."]


@settings(derandomize=True, deadline=None, max_examples=300, database=None)
@given(st.text() | st.text(' \n\r.!?-•1)aB"(ä😀'), st.sampled_from(["en", "fi"]))
def test_no_text_is_lost_and_offsets_are_exact(text, language):
    spans = split_sentences(text, language)
    pieces = [text[start:end] for start, end in spans]
    assert "".join("".join(pieces).split()) == "".join(text.split())
    assert all(piece and piece == piece.strip() for piece in pieces)
    assert all(first.end <= second.start for first, second in zip(spans, spans[1:], strict=False))


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("It is on the table.", "en"),
        ("Suo on tärkeä, koska se sitoo hiiltä.", "fi"),
        ("Das ist nicht gut für die Umwelt.", "de"),
        ("Det är inte bra för miljön.", "sv"),
        ("42", "en"),
    ],
)
def test_language(text, language):
    assert detect_language([text]) == language
