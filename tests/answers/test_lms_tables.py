import pytest

from essaygrade.answers.readers import Repeats, UnreadableFile, read_file
from tests.support.samples.classes import as_csv, shared_file
from tests.support.samples.downloads import SITTING
from tests.support.samples.downloads.blackboard_results import POLISH, results
from tests.support.samples.downloads.brightspace_quiz import detail, details
from tests.support.samples.downloads.canvas_quiz import classic, new_quiz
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


@pytest.mark.parametrize("language", ["en", "pl"])
def test_a_report_without_responses_goes_to_the_mapping_step(read, language):
    attempts = [attempt(name, ("Why?", "-", "-")) for name in ("Ada Oka", "Ben Li", "Cy Day")]
    with pytest.raises(UnreadableFile, match="Map a column"):
        read(responses_report(*attempts, language=language, parts=[0]))


@pytest.mark.parametrize("parts", [(0, 1), (1, 2)], ids=["questions", "right answers"])
@pytest.mark.parametrize(
    "slots",
    [
        [("Explain rain.", "It cools.", "-"), ("Explain rain.", "Clouds leak?", "-")],
        [("Name a gas.", "argon", "neon"), ("Name a gas.", "neon", "neon")],
        [("Why?", "-", "heat"), ("Who?", "me", "you")],
        [("Pick: red; blue", "red", "red"), ("Pick: blue; red", "blue", "red")],
    ],
)
def test_two_unknown_words_are_told_apart_by_their_cells(read, slots, parts):
    attempts = map(attempt, ["Ada Oka", "Ben Li"], slots)
    records = read(responses_report(*attempts, language="pl", parts=parts))
    assert [one.text for one in records.answers] == [slot[1].strip("-") for slot in slots]
    assert records.goes_by_slot == (0 not in parts)


def test_two_unknown_words_whose_cells_tell_nothing_are_named(read):
    only = attempt("Ada Oka", ("Explain rain.", "It cools.", "-"))
    with pytest.raises(UnreadableFile, match="“Pytanie 1” and “Odpowiedź 1” may be the question"):
        read(responses_report(only, language="pl", parts=(0, 1)))


def test_a_language_may_put_the_number_first_and_has_its_own_word_for_attachments(read):
    attached = attempt("Cy Day", ("Why?", "See it.Mellékletek: a.pdf (12 KB)", "-"), ("-",) * 3)
    header, *rows = responses_report(*DRAWN, attached, language="pl", parts=(0, 1))
    header[8:] = ["1. kérdés", "1. válasz", "2. kérdés", "2. válasz"]
    records = read([header, *rows])
    assert DRAWN_ANSWERS.items() < given(records).items()
    assert [one.student.name for one in records.answers if not one.is_readable] == ["Cy Day"]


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
        ["Student", "Score/10", "Q1 /5", "Q2 /5"],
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


@pytest.mark.parametrize("numbering", [".1", "_1", "2", "...7", " (2)"])
def test_new_quizzes_headers_that_a_tool_numbered_change_nothing(read, numbering):
    assert read(new_quiz(SITTING, numbering)) == read(new_quiz(SITTING))


@pytest.mark.parametrize(
    "worths",
    [("2.0", "2.0.1"), ("2", "2_1"), ("2.0...9", "2.0...11"), ("2", "2 (2)"), ("2.0", "2.02")],
)
def test_classic_points_that_a_tool_numbered_change_nothing(read, worths):
    assert read(classic(SITTING, worths)) == read(classic(SITTING, ("2.0", "2.0")))


@pytest.mark.parametrize("lost", ["ItemID.1", "ItemType.1", "EarnedPoints.1"])
def test_a_new_quizzes_question_outlives_a_deleted_column(read, lost):
    rows = new_quiz(SITTING, ".1")
    place = rows[0].index(lost)
    records = read([row[:place] + row[place + 1 :] for row in rows])
    assert tuple(one.text for one in records.questions) == SITTING.questions
    assert records.answers[-1].text == "Diffusion" and not warned(records, "Not recognised")


def test_a_canvas_column_that_is_not_recognised_is_named(read):
    header, *rows = classic(SITTING)
    assert not read([header, *rows]).warnings
    header[9:11] = ["Cells", "Points"]
    assert warned(read([header, *rows]), "Not recognised as questions: “Cells”.")


@pytest.mark.parametrize(
    ("cell", "text", "is_readable"),
    [
        ('<span style="color: red">dense</span>', "dense", True),
        ("It is <em>less</em> dense", "It is less dense", True),
        ("one<br>two, if a<b and c>d", "one\ntwo, if a<b and c>d", True),
        ("<p>open", "open", True),
        ("salt &amp; sand\n\nR&D", "salt & sand\n\nR&D", True),
        ("List<String>, a<b and c>d, <p>", "List<String>, a<b and c>d, <p>", True),
        ("<p>&nbsp;</p>", "", True),
        ('See <img src="a.png">', "See", False),
        ('<a href="/bbcswebdav/xid-1">my work</a>', "my work", False),
    ],
)
@pytest.mark.parametrize("system", ["Canvas", "Blackboard", "Brightspace"])
def test_an_essays_html_is_read_wherever_its_tags_stand(read, system, cell, text, is_readable):
    canvas = new_quiz(SITTING)
    canvas[1][9] = cell
    rows = {
        "Canvas": canvas,
        "Blackboard": results((ADA, [("Why?", cell)])),
        "Brightspace": details(detail("Ada Oka", 1, "WR", "Why?", cell)),
    }
    answer = read(rows[system]).answers[0]
    assert (answer.text, answer.is_readable) == (text, is_readable)


ADA, BEN = ("ada", "Oka", "Ada"), ("ben", "Li", "Ben")
BOTH_LAYOUTS = pytest.mark.parametrize("by_user", [True, False], ids=["by user", "by question"])


def by_name(records):
    names = {one.key: one.name for one in records.questions}
    return {(one.student.key, names[one.question_key]): one.text for one in records.answers}


@BOTH_LAYOUTS
def test_blackboards_random_blocks_go_by_text_and_its_scores_are_not_marks(read, by_user):
    ada = [("<p>Why?</p>", "heat", "2.50000", "0", "2"), ("Who?", "", "0.33333")]
    records = read(results((ADA, ada), (BEN, [("Who?", "me", "0.33333")]), by_user=by_user))
    assert by_name(records) == {("ada", "Why?"): "heat", ("ada", "Who?"): "", ("ben", "Who?"): "me"}
    assert [str(one.max_points) for one in records.questions] == ["2.50", "0.33"]
    assert (records.answers[0].points, records.answers[0].lms_mark.points) == (None, 2)


@BOTH_LAYOUTS
def test_one_whole_blackboard_attempt_counts_or_all_are_kept(read, by_user):
    first, second = [("Why?", "a"), ("Who?", "b")], [("How?", "c"), ("Why?", "")]
    rows = results((ADA, first), (BEN, first), (ADA, second), by_user=by_user)
    with pytest.raises(UnreadableFile, match="Ada Oka has 2 attempts"):
        read(rows)
    last = read(rows, repeats="last")
    assert {q: text for (who, q), text in by_name(last).items() if who == "ada"} == dict(second)
    assert warned(last, "a later row counts as a later attempt")
    every = read(rows, repeats="highest").answers
    assert {one.text: one.attempt for one in every if one.student.key == "ada"} == {
        "a": 1,
        "b": 1,
        "c": 2,
        "": 2,
    }


@BOTH_LAYOUTS
def test_questions_that_read_alike_are_told_apart_by_picture_or_fixed_place(read, by_user):
    pictured = [(f'Name it. <img src="{name}.png?key=1">', name) for name in "ab"]
    shuffled = results((ADA, pictured), (BEN, pictured[::-1]), by_user=by_user)
    assert [one.text for one in read(shuffled).answers] == ["a", "a", "b", "b"]
    twice = [("Explain.", "a"), ("Explain.", "b"), ("Who?", "c")]
    fixed = read(results((ADA, twice), (BEN, twice), by_user=by_user))
    assert [one.name for one in fixed.questions] == ["Explain.", "Explain. (2)", "Who?"]
    with pytest.raises(UnreadableFile, match="two questions that read “Explain.”"):
        read(results((ADA, twice), (BEN, twice[::-1]), by_user=by_user))


def test_ultras_extra_columns_files_and_choices(read):
    answers = [("Ice?", "True", "1", "1"), ("Upload it.", "my essay.docx"), ("Tag?", "<Body>")]
    header, *rows = results((ADA, answers), (BEN, answers))
    header = [*header[:3], "Full Name", *header[3:], "Grading Status", "Additional Content"]
    rows = [[*row[:3], f"{row[2]} {row[1]}", *row[3:], "Needs Grading"] for row in rows]
    records = read([header, rows[0], [*rows[1], "<p>PS</p>"]])
    assert [one.is_choice for one in records.questions] == [True, False, False]
    assert [one.is_readable for one in records.answers[::2]] == [True, False, True]
    assert records.answers[-1].text == "<Body>"
    assert warned(records, "read in Blackboard: row 3")


def test_the_word_that_is_taken_for_unanswered_is_named(read):
    records = read(results((ADA, [("Why?", "")]), words=POLISH))
    assert records.answers[0].is_blank and warned(records, "“<Bez odpowiedzi>” is taken")


def test_brightspaces_rows_for_options_and_blanks_make_one_answer(read):
    rows = []
    for name, picked, gas, blanks in (("Ada Oka", "red", "<b>", "xy"), ("Ben Li", "", "", "zz")):
        for option in ("red", "blue"):
            tick = "Checked" if option == picked else "UnChecked"
            rows.append(detail(name, 1, "MC", "Pick.", option, tick, section=1))
        rows.append(detail(name, 1, "SA", "", "argon", gas, section=2, title="A gas", worth=1.5))
        rows += [detail(name, 2, "FIB", "_ and _", match=one, section=2) for one in blanks]
    records = read(details(*rows))
    assert [(one.name, one.is_choice, str(one.max_points)) for one in records.questions] == [
        ("Pick.", True, "2.00"),
        ("A gas", False, "1.50"),
        ("_ and _", False, "2.00"),
    ]
    assert [one.text for one in records.answers] == ["red", "", "<b>", "", "x; y", "z; z"]


def test_brightspaces_short_answers_may_be_in_either_column(read):
    typed = {"Ada Oka": "neon", "Ben Li": ""}
    for key in ("", "argon"):
        rows = [detail(name, 1, "SA", "A gas?", text, key) for name, text in typed.items()]
        assert [one.text for one in read(details(*rows)).answers] == ["neon", ""]


def test_what_may_be_only_brightspaces_right_answer_goes_to_a_person(read):
    rows = [
        detail("Ada Oka", 1, "SA", "A?", "key", "mine"),
        detail("Ada Oka", 2, "SA", "B?", "key"),
    ]
    answers = read(details(*rows)).answers
    assert [(one.text, one.is_readable) for one in answers] == [("mine", True), ("key", False)]


@BOTH_LAYOUTS
def test_blackboard_in_a_language_that_shares_a_header_with_english(read, by_user):
    words = (
        "Identifiant,Nom,Prénom,ID de question,Question,Réponse,Points,Auto,Manuel,<Sans réponse>"
    )
    records = read(results((ADA, [("Why?", ""), ("Who?", "me")]), words=words, by_user=by_user))
    assert by_name(records) == {("ada", "Why?"): "", ("ada", "Who?"): "me"}
    assert records.answers[0].student.name == "Ada Oka"


def test_brightspaces_attempts_go_by_their_number(read):
    rows = details(
        detail("Ada Oka", 1, "WR", "Who?", "second", attempt=2),
        detail("Ada Oka", 2, "WR", "Why?", "", attempt=2, score=1),
        detail("Ada Oka", 1, "WR", "Why?", "first"),
        detail("Ada Oka", 2, "WR", "How?", "first too"),
        detail("Ada Oka", 1, "WR", "Why?", "open", attempt=3, end=""),
    )
    with pytest.raises(UnreadableFile, match="Ada Oka has 2 attempts"):
        read(rows)
    assert [one.text for one in read(rows, repeats="first").answers] == ["first", "first too"]
    last = read(rows, repeats="last").answers
    assert [(one.text, one.is_readable) for one in last] == [("second", True), ("", False)]
    assert [one.attempt for one in read(rows, repeats="average").answers] == [2, 2, 1, 1]


def test_moodles_own_csv_and_xlsx_agree():
    csv, xlsx = (
        read_file(shared_file(f"lms/moodle-exports/quiz-responses{ending}"))
        for ending in ("-with-question-text.csv", ".xlsx")
    )
    assert (csv.answers, csv.questions) == (xlsx.answers, xlsx.questions)
    assert given(csv)["s3@example.com", "explain why a cell swells in pure water."] == ""
