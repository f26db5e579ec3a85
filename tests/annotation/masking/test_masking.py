import io
import re

import pytest
from django.core.management import call_command
from hypothesis import given, settings
from hypothesis import strategies as st

from annotation.masking import Masker, Subjects
from ml import split_sentences
from tests.support.samples.classes import SAMPLE

NAMES = ["Väinö Äijälä", "O'Brien, Siobhán", "Will Young", "Ludwig van der Berg", "王小明"]
NAMES += ["Matti Virtanen", "Anna-Maija Lahti", "Student 3", "He Zhang", "Team Rocket"]
IDENTIFIERS = ["ab12345", "17", "Row 3", "jdoe@example.edu", "Participant 90210"]
ENGLISH, FINNISH = (Masker(NAMES, IDENTIFIERS, language) for language in ("en", "fi"))


@pytest.mark.parametrize(
    ("text", "masked"),
    [
        ("By Väinö Äijälä.", "By [name]."),
        ("By VAINO AIJALA, and va\u0308ino\u0308", "By [name], and [name]"),
        ("Äijälä, Väinö wrote", "[name] wrote"),
        ("Siobhan O’Brien's view", "[name]'s view"),
        ("will young said that Young was right", "[name] said that [name] was right"),
        ("Ludwig van der Berg and a van", "[name] and a van"),
        ("The end.\n- young", "The end.\n- [name]"),
        ("VainoAijala_essay.docx", "[name]_essay.docx"),
        ("我是王小明。", "我是[name]。"),
        ("He Zhang is here. He left.", "[name] is here. He left."),
        ("I met Väinö. Matti came too.", "I met [name]. [name] came too."),
        ("Mail a.b+c@other.org, or jdoe.", "Mail [email], or [name]."),
        ("AB12345, 90210 and 014567890.", "[number], [number] and [number]."),
        ("OBrien and Aeijaelae", "[name] and [name]"),
        ("That is all. Regards, young", "That is all. Regards, [name]"),
        ("Väinölle ja Virtasen", "[name] ja [name]"),
        ("Student number: 4711", "Student number: [number]"),
    ],
)
def test_what_identifies_someone_is_masked(text, masked):
    assert ENGLISH.mask(text) == masked
    assert ENGLISH.mask(masked) == masked


@pytest.mark.parametrize(
    "text",
    [
        "The young will suffer. Student loans and Team sports cost 17 euros in Row 3.",
        "In 2019, 1000000 cars drove 3.1415926 km or 1,234,567 m.",
        "Wills are read. Hens lay. Matter matters in the main.",
        "Younger people are willing.",
    ],
)
def test_ordinary_text_stays(text):
    assert ENGLISH.mask(text) == text


def test_finnish_names_are_masked_in_their_case_forms():
    text = "Matin mielestä Virtaselle ja Anna-Maijalle kävi kuin Lahdelle ja Väinöllekin."
    assert FINNISH.mask(text) == "[name] mielestä [name] ja [name] kävi kuin [name] ja [name]."
    assert FINNISH.mask("Suo ei anna periksi.") == "Suo ei anna periksi."


@pytest.mark.parametrize(
    ("name", "forms"),
    [
        ("Mäki", "Mäen Mäelle Mäkeä"),
        ("Ranta", "Rannan Rantaa"),
        ("Kangas", "Kankaan Kangasta"),
        ("Lehto", "Lehdon"),
        ("Elias", "Eliaksen Eliakselle"),
        ("Virtanen", "Virtaset Virtasten Virtasta"),
        ("Pekka", "Pekan Pekkahan Pekkako Pekalle"),
    ],
)
def test_finnish_stems_change(name, forms):
    masker = Masker([name], [], "fi")
    assert {masker.mask(form) for form in forms.split()} == {"[name]"}


def test_a_long_number_in_a_short_answer_is_the_answer():
    masker = Masker([], ["2400117"], "en", is_prose=False)
    assert masker.mask("299792458, says 2400117") == "299792458, says [number]"


PIECES = ["Väinö", "Äijälä", "Matti.", "😀", "\r\n", "\r", " ", "\n\n", "Go on. ", "a@b.fi", "<b>"]


@settings(derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(PIECES)).map(" ".join))
def test_sentences_keep_their_places(text):
    before = split_sentences(text, "en")
    masked, after = ENGLISH.mask_essay(text, before)
    assert not any(secret in masked for secret in ("Väinö", "Äijälä", "Matti", "@", "\r"))
    sentences = [masked[start:end] for start, end in after]
    assert len(sentences) == len(before)
    assert all(sentences)
    assert "".join("".join(sentences).split()) == "".join(masked.split())
    for sentence, (start, end) in zip(sentences, before, strict=True):
        assert sentence.count("😀") == text[start:end].count("😀")


LISTED = ["020 7946 0958", "+358 40 123 4567", "NN16 8TQ", "Riverside High School", "Jo Bloggs"]


@pytest.mark.parametrize(
    ("text", "masked"),
    [
        ("020-7946-0958, 02079460958, +358401234567", "[number], [number], [number]"),
        ("At nn168tq, or NN16  8TQ.", "At [number], or [number]."),
        ("At riverside high school, School is High.", "At [name], School is High."),
        ("Bloggs is Jo Bloggs", "[name] is [name]"),
    ],
)
def test_what_the_instructor_lists_is_masked_as_a_whole(text, masked):
    assert Masker([], [], "en", listed=LISTED).mask(text) == masked


@pytest.mark.parametrize(
    ("entry", "language", "text", "masked"),
    [
        ("Meri Laine", "fi", "Puhuin Meri Laineelle.", "Puhuin [name]."),
        ("Kallion lukio", "fi", "Olin Kallion lukiossa.", "Olin [name]."),
        ("Will Brown", "en", "Then Brown, Will and Brown left.", "Then [name] and [name] left."),
        ("Riverside High School", "en", "At Riverside High\r\n   School.", "At [name]."),
    ],
)
def test_a_listed_name_is_masked_in_its_other_forms(entry, language, text, masked):
    assert Masker([], [], language, listed=[entry]).mask(text) == masked


def test_a_name_in_a_files_name_is_masked():
    masker = Masker(["Anna-Liisa Mäkinen", "Li Wei"], [], "en")
    masked = masker.mask("AnnaLiisaMakinen_essay.docx, LiWei_hw1.docx, makinen_anna.pdf")
    assert masked == "[name]_essay.docx, [name]_hw1.docx, [name].pdf"


FINDING = Masker(
    [], [], "en", subjects=Subjects.of("Was Thomas Hardy right?", ["As Emma says"] * 3)
)


@pytest.mark.parametrize(
    ("text", "masked"),
    [
        (
            "It is 020 7946 0958, +358 40 123 4567 or (415) 555-0132.",
            "It is [phone], [phone] or [phone].",
        ),
        ("We live at 14 Mill Lane, Kettering NN16 8TQ.", "We live at [address]."),
        (
            "Or 020–7946–0958, 020\u20117946\u20110958, 040/1234567.",
            "Or [phone], [phone], [phone].",
        ),
        ("We live at 14 Mill Lane, nn16 8tq.", "We live at [address]."),
        ("At 12 Oak Street apt 3, Springfield IL 62704.", "At [address]."),
        ("I am dv2009 at gmail dot com.", "I am [email]."),
        ("At Mannerheimintie 12 A 4, 00100 Helsinki.", "At [address]."),
        ("See https://a.test/x?y=1, or myblog.com/me.", "See [link], or [link]."),
        ("I am @zoe.k22, and my snap is zoe_k.", "I am [handle], and my snap is [handle]."),
        ("Mrs Patel told my cousin Oluwaseun.", "Mrs [name] told my cousin [name]."),
        ("Priya and Jane Whitfield's dog", "[name] and [name]'s dog"),
    ],
)
def test_contact_details_and_people_on_no_roster_are_found(text, masked):
    assert (FINDING.mask(text), FINDING.mask(masked)) == (masked, masked)


def test_what_the_class_writes_about_is_not_taken_for_a_person_or_a_contact():
    text = (
        "Hope is what Thomas Hardy gave Emma in May. In 1914-1918 and on 01.02.2020, 0.1234567 of "
        "1 000 000 left school.It cost 3 times more. My teacher said so."
    )
    assert FINDING.mask(text) == text
    short = Masker([], [], "en", subjects=Subjects(), is_prose=False)
    assert short.mask("0101 1100 0110") == "0101 1100 0110"
    assert short.mask("07700 900123, @ada_l, NN16 8TQ") == "[phone], [handle], [address]"
    assert (
        short.mask("Charles Darwin, @override, 299 792 458")
        == "Charles Darwin, @override, 299 792 458"
    )


def test_the_benchmark_counts_what_it_planted():
    output = io.StringIO()
    call_command("benchmark", "masking", SAMPLE / "essay.csv", stdout=output)
    assert re.search(r"email\W+4\W+3\b", output.getvalue())
