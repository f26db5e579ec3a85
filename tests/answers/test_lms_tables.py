import pytest

from essaygrade.answers.readers import Repeats, UnreadableFile, read_file
from tests.support.samples.classes import as_csv, shared_file
from tests.support.samples.exports import (
    REPORT_HEADERS,
    WORKSHEET_HEADERS,
    attempt,
    responses_report,
    worksheet,
)


@pytest.fixture
def read(tmp_path):
    def read(content, **options):
        path = tmp_path / "export.csv"
        path.write_bytes(content if isinstance(content, bytes) else as_csv(content))
        return read_file(path, **options)

    return read


def given(records):
    return {(one.student.key, one.question_key): one.text for one in records.answers}


def warned(records, words):
    return any(words in warning for warning in records.warnings)


DRAWN = [
    attempt("Ada Oka", ("Why?", "heat", "-"), ("Who?", "me", "you")),
    attempt("Ben Li", ("Who?", "-", "you"), ("When?", "'-5 BC", "-")),
]
DRAWN_ANSWERS = {
    ("ada@x.org", "why?"): "heat",
    ("ada@x.org", "who?"): "me",
    ("ben@x.org", "who?"): "",
    ("ben@x.org", "when?"): "-5 BC",
}


@pytest.mark.parametrize("language", REPORT_HEADERS)
@pytest.mark.parametrize("saved", ["as it is", "with a title", "with semicolons", "in capitals"])
def test_a_report_gives_drawn_questions_by_text_in_any_language(read, language, saved):
    header, *rows = responses_report(*DRAWN, language=language)
    if saved == "in capitals":
        header = [cell.upper() for cell in header]
    above = [["Quiz 1"], []] if saved == "with a title" else []
    records = read(as_csv([*above, header, *rows], delimiter=";" if "semi" in saved else ","))
    assert given(records) == DRAWN_ANSWERS
    assert records.answers[0].student.name == "Ada Oka"
    assert [question.references for question in records.questions] == [(), ("you",), ()]
    assert warned(records, "did not draw every question") and not records.goes_by_slot


@pytest.mark.parametrize("language", REPORT_HEADERS)
def test_a_report_without_question_text_names_the_option_that_adds_it(read, language):
    records = read(responses_report(*DRAWN, language=language, parts=[1]))
    assert given(records)["ben@x.org", "response 1"] == ""
    assert warned(records, "tick “question text”")


@pytest.mark.parametrize("rows", [("pl", (0, 1)), ("en", (0,))], ids=["ambiguous", "no responses"])
def test_a_report_whose_responses_cannot_be_found_goes_to_the_mapping_step(read, rows):
    with pytest.raises(UnreadableFile, match="Map a column"):
        read(responses_report(*DRAWN, language=rows[0], parts=rows[1]))


def test_shuffled_choices_are_one_question_and_known_for_multiple_choice(read):
    essay = ("Compare: osmosis; diffusion", "Both move things.", "-")
    records = read(
        responses_report(
            attempt(
                "Ada Oka", ("Pick: a: red; blue", "red", "red"), ("Ice?", "True", "True"), essay
            ),
            attempt("Ben Li", ("Pick: a\n: blue\n; red", "-", "red"), ("Ice?", "-", "True"), essay),
        )
    )
    assert [(question.text, question.is_choice) for question in records.questions] == [
        ("Pick: a", True),
        ("Ice?", True),
        ("Compare: osmosis; diffusion", False),
    ]


def test_choice_questions_that_share_a_stem_stay_apart_and_essays_that_do_are_refused(read):
    slots = [("Which?: b; a", "a", "a"), ("Which?: c; d", "d", "c")]
    questions = read(responses_report(attempt("Ada Oka", *slots))).questions
    assert [question.text for question in questions] == ["Which?: a; b", "Which?: c; d"]
    with pytest.raises(UnreadableFile, match="two questions that read “Describe it”"):
        read(responses_report(attempt("Ada Oka", *[("Describe it", one, "-") for one in "ab"])))


ATTEMPTS = responses_report(
    attempt("Ada Oka", ("Who?", "second", "-"), started="5 May 2026  1:00 PM"),
    attempt("Ada Oka", ("Why?", "first", "-"), started="30 April 2026  2:00 PM"),
    attempt("Ada Oka", ("How?", "third", "-"), started="6 May 2026  9:00 AM", status="In progress"),
    attempt("Ben Li", ("Why?", "-", "-"), status="Never submitted"),
    attempt("Cy Day", ("-", "-", "-"), started="-", status="-"),
)


@pytest.mark.parametrize(
    ("repeats", "kept"), [(Repeats.FIRST, ("why?", "first")), (Repeats.LAST, ("who?", "second"))]
)
def test_one_whole_finished_attempt_counts_chosen_by_its_date(read, repeats, kept):
    records = read(ATTEMPTS, repeats=repeats)
    assert given(records) == {("ada@x.org", kept[0]): kept[1]}
    assert warned(records, "unfinished attempt: row 4, 5") and warned(records, "no attempt: row 6")


def test_several_attempts_are_never_chosen_between_silently(read):
    with pytest.raises(UnreadableFile, match="Ada Oka has 2 attempts, in row 2 and row 3"):
        read(ATTEMPTS)


def test_finnish_dates_order_attempts(read):
    rows = responses_report(
        attempt("Ada Oka", ("Why?", "later", "-"), started="2. marraskuuta 2026  09:00"),
        attempt("Ada Oka", ("Why?", "earlier", "-"), started="9. lokakuuta 2026  10:00"),
        language="fi",
    )
    assert read(rows, repeats=Repeats.LAST).answers[0].text == "later"


def test_a_file_attached_to_a_quiz_essay_is_not_its_text(read):
    response = "See mine.Attachments: my essay (2).pdf (12.5\u00a0KB), b.png (900 bytes)"
    (answer,) = read(responses_report(attempt("Ada Oka", ("Why?", response, "-")))).answers
    assert (answer.text, answer.is_readable) == ("See mine.", False)
    assert [document.name for document in answer.documents] == ["my essay (2).pdf", "b.png"]


@pytest.mark.parametrize("language", WORKSHEET_HEADERS)
def test_a_worksheet_in_any_language_tells_files_from_nothing(read, language):
    texts = {"Ada Oka": "Why not? Heat.", "Ben Li": "", "Cy Day": None}
    records = read(worksheet(texts, language, "Participant " if language == "en" else "Osoba"))
    assert [(a.student.key, a.student.name, a.text, a.is_blank) for a in records.answers] == [
        ("Participant 1", "Ada Oka", "Why not? Heat.", False),
        ("Participant 2", "Ben Li", "", False),
        ("Participant 3", "Cy Day", "", True),
    ]
    assert records.answers[0].student.email == "ada@x.org"
    assert [(q.key, q.max_points) for q in records.questions] == [("submission", 20)]


def test_a_worksheet_without_online_text_points_to_the_zip(read):
    content = worksheet({"Ada Oka": "X"}).replace(b",Online text", b"").replace(b",X,", b",")
    with pytest.raises(UnreadableFile, match="Upload the assignment's ZIP"):
        read(content)


@pytest.mark.parametrize(
    "headers",
    [
        ["Identifier", "Status", "Why? (2 points)", "How? (3 points)"],
        ["Student", "Score/10", "Q1", "Q2"],
        ["Student", "Total/10", "Question 1", "Question 2"],
    ],
)
def test_an_instructors_own_table_is_not_taken_for_an_export(read, headers):
    records = read([headers, ["P1", "7", "1: heat", "2"], ["P2", "8", "-", "3"]])
    assert records.source == ""
    assert list(given(records).values()) == ["1: heat", "-", "2", "3"]


def test_a_report_trimmed_to_names_and_responses_is_still_asked_about(read):
    records = read([["Last name", "First name", "Response 1"], ["Oka", "Ada", "-"]])
    assert records.goes_by_slot and given(records) == {("Ada Oka", "response 1"): ""}


QUESTIONS = ["701: Why is it so? (2 points)", "2.5", "702: Name: one gas", "1.0"]
ANALYSIS = [
    ["Ada Oka", "11", "s1", "A", "5", "", "2026-05-02 09:00:00 UTC", "2", "new", "0", "", ""],
    ["Ben Li", "12", "s2", "A", "5", "", "2026-05-01 10:00:00 UTC", "1", "", "0.0", "-", "0"],
    ["Ada Oka", "11", "s1", "A", "5", "", "2026-05-01 09:00:00 UTC", "1", "", "", "argon", "1"],
]


@pytest.mark.parametrize(
    "about",
    [
        "name,id,sis_id,section,section_id,section_sis_id,submitted,attempt",
        "nimi,tunnus,sis_tunnus,osio,osio_id,osio_sis_id,lähetetty,yritys",
        "imię,identyfikator,sis,sekcja,sekcja_id,sekcja_sis,wysłano,próba",
    ],
)
def test_canvas_student_analysis_is_read_by_position(read, about):
    header = [*about.split(","), *QUESTIONS, "n correct", "n incorrect", "score"]
    records = read([["Quiz 1"], header, *(r + ["0", "1", "0"] for r in ANALYSIS)], repeats="last")
    assert given(records) == {("11", "701"): "new", ("12", "701"): "", ("12", "702"): "-"}
    assert [(q.text, str(q.max_points)) for q in records.questions] == [
        ("Why is it so? (2 points)", "2.50"),
        ("Name: one gas", "1.00"),
    ]
    assert {answer.student.name for answer in records.answers} == {"Ada Oka", "Ben Li"}


def test_a_canvas_question_whose_headers_were_edited_does_not_vanish(read):
    header = ["name", "id", "7: Why?", "1.0", "Who?", "2.0", "9: How?", "", "score"]
    records = read([header, ["Ada", "11", "a", "0", "b", "0", "c", "0", "0"]])
    assert given(records) == {("11", "7"): "a", ("11", "who?"): "b", ("11", "9"): "c"}


def test_a_canvas_survey_has_no_students_and_an_upload_question_no_text(read):
    header = ["section", "section_id", "submitted", "7: Why?", "1", "8: Upload it", "5", "score"]
    rows = [["A", "5", "2026-05-01 09:00:00 UTC", text, "0", "a.pdf", "0", "0"] for text in "xy"]
    records = read([header, *rows])
    assert list(given(records).items())[:2] == [(("Row 1", "7"), "x"), (("Row 2", "7"), "y")]
    assert [(one.text, one.is_blank) for one in records.answers[2:]] == [("", False)] * 2


def test_a_new_quizzes_report(read):
    item = ["ItemID", "ItemType", "{}", "EarnedPoints", "Status"]
    items = [cell.format(text) for text in ("Why?", "Pick one") for cell in item]
    header = "Name ID SISID SectionIDs SectionNames SectionSISIDs Submitted ElapsedTime Attempt"
    about = ["s", "5", "A", "", "2026-05-01 09:00:00 UTC", "00:05", "1"]
    records = read(
        [
            [*header.split(), *items],
            ["Ada", "11", *about, "7", "essay", "<p>1 &lt; 2</p>", "0", "", "8", "choice", "a"],
            ["Ben", "12", *about, "", "", "", "", "", "8", "choice", "b"],
        ]
    )
    assert given(records) == {("11", "7"): "1 < 2", ("11", "8"): "a", ("12", "8"): "b"}
    assert [question.is_choice for question in records.questions] == [False, True]


def test_moodles_own_csv_and_xlsx_agree():
    csv, xlsx = (
        read_file(shared_file(f"lms/moodle-exports/quiz-responses{ending}"))
        for ending in ("-with-question-text.csv", ".xlsx")
    )
    assert (csv.answers, csv.questions) == (xlsx.answers, xlsx.questions)
    assert given(csv)["s3@example.com", "explain why a cell swells in pure water."] == ""
