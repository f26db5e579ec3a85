import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ml import split_sentences
from ml.text.languages import detect_language
from tests.support.caps import run_capped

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


PIECES = [*".!?…:;,-•*\"'()[]“”»«`1aB", "...", "1. ", "(a) ", "a. m.", "3.5", "a@b.fi", "www.x.org"]
PIECES += [*" \t\n\r\v\f\x1c\x85\xa0\u2009\u2028\u2029\u202f\u3000", "\r\n", "\n\n", ". "]
PIECES += ["😀", "👩‍🔬", "🇫🇮", "e\u0301", "\u0301", "\u200b", "\ufeff", "\0", "\ud83d", "İ", "ß"]
PIECES += ["Dr. ", "e.g. ", "U.S.", "esim. ", "mm. ", "n. ", "Äiti", "hiilivarasto. ", "。", "؟"]
PIECES += ["It works. ", "me. ", "Closing the centre would make the air much cleaner and"]
TEXTS = st.lists(st.sampled_from(PIECES) | st.characters(), max_size=40).map("".join)


def assert_exact(text, spans):
    """In order and apart, each without space at its ends, and only space between them."""
    edges = [0, *(edge for span in spans for edge in span), len(text)]
    assert edges == sorted(edges)
    assert not any(
        text[start:end].strip() for start, end in zip(edges[::2], edges[1::2], strict=True)
    )
    assert all(start < end and text[start:end] == text[start:end].strip() for start, end in spans)


@settings(derandomize=True, deadline=None, max_examples=600, database=None)
@given(st.text() | TEXTS, st.sampled_from(["en", "fi", "de", "sv", None]))
def test_no_text_is_lost_and_offsets_are_exact(text, language):
    assert_exact(text, split_sentences(text, language))


WORDS = st.sampled_from(
    ["suo", "märkä", "😀", "👩‍🔬", "𝒜b", "cafe\u0301", "漢字", "İstanbul", "3.5"]
)
SENTENCES = st.lists(WORDS, max_size=5).map(lambda words: " ".join(["Water", *words, "flows."]))
GAPS = st.sampled_from([" ", "  ", "\xa0", "\u3000", "\t", "\n", "\r\n", "\r\n\r\n", "\u2029"])


@settings(derandomize=True, deadline=None, database=None)
@given(st.lists(st.tuples(GAPS, SENTENCES), max_size=6), st.sampled_from(["en", "fi"]))
def test_offsets_count_code_points(parts, language):
    text, spans = "", []
    for gap, sentence in parts:
        text += gap + sentence
        spans.append((len(text) - len(sentence), len(text)))
    assert split_sentences(text, language) == spans


def test_a_very_long_paragraph_is_split_as_a_short_one_is():
    sentences = ["Dr. Lee said “Go. Now.” and left 😀 at once.", "It works!", "Is it so?"] * 1000
    assert split(" ".join(sentences)) == sentences


@pytest.mark.large
@pytest.mark.parametrize("unit", ["a", "1\n", "«", "`", "“A. ", "(", ". ", "x" * 40 + "\n"])
def test_the_time_does_not_grow_with_the_square(unit, tmp_path):
    text = f"'a' + {unit!r} * {1_000_000 // len(unit)} + '.'"
    script = f"import ml; print(ml.split_sentences({text}, 'en')[-1].end == len({text}))"
    assert run_capped(tmp_path, "-c", script, command=sys.executable).stdout == "True\n"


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


RUN_TOGETHER = {
    "bullets": ["• trams are quiet", "• fares fall", "• 30 shops would close"],
    "after a colon": ["Reasons:", "▪ noise", "▪ fumes"],
    "no bullet first": ["Trams are quiet", "• fares would fall", "• shops would close"],
    "a product in an item": ["• the area is 3 • 4 metres", "• work = force • distance"],
    "numbers": ["1) trams are quiet (see page 2) at night", "2) fares fall"],
    "letters": ["Two reasons:", "a) trams are quiet,", "b) fares fall."],
    "numbers with stops": ["1. trams are quiet", "2. fares fall", "3. shops close"],
    "a product": ["The area is 3 • 4 • 5 and the work is F • s."],
    "a product of words": ["Power is force • distance • frequency."],
    "clauses": ["It wins because (1) it is cheap and (2) it is clean."],
    "labels that are talked about": ["a) and b) are both right."],
    "brackets": ["It rose (figure 1) and fell (figure 2) and rose (figure 3) again."],
    "a formula": [r"So \(n! = 1. \text{ Then } a • b\) holds.", r"\(x\) is small."],
    "a formula on lines": ["It is \\[a = 1. \\\\\nB = 2\\] in all.", "So $$c? D$$ is too."],
    "money": ["It costs $5.", "Cheap is $$.", "Dear is $$$."],
}


@pytest.mark.parametrize("sentences", RUN_TOGETHER.values(), ids=RUN_TOGETHER)
def test_a_line_is_cut_at_a_lists_items_and_never_in_a_formula(sentences):
    assert split(" ".join(sentences)) == sentences
