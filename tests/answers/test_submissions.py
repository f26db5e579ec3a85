import gzip
import json
import struct
import tarfile

import pytest
from django.core.management import call_command

from essaygrade.answers.readers import Repeats, StudentsBy, UnreadableFile, read_file
from tests.support.samples.archives import (
    SPANISH,
    as_tar,
    blackboard_attempt,
    brightspace_index,
    exam_summary,
    headed_pdf,
    inspera_export,
    inspera_question,
)
from tests.support.samples.classes import shared_file
from tests.support.samples.documents import as_docx, as_pdf, as_png, as_scan, as_zip
from tests.support.samples.exports import canvas_page, online_text

LITTER = {"__MACOSX/._a.docx": "x", ".DS_Store": "x", "Thumbs.db": "x", "~$draft.docx": "x"}


@pytest.fixture(params=["zip", "zipped again", "folder"])
def read(request, tmp_path):
    def read(files, **options):
        if request.param == "folder":
            for name, content in (files | LITTER).items():
                (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
                (tmp_path / name).write_bytes(content.encode() if type(content) is str else content)
            return read_file(tmp_path, **options)
        if request.param == "zipped again":
            files = {f"Week 1/{name}": content for name, content in files.items()} | LITTER
        (tmp_path / "class.ZIP").write_bytes(as_zip(files))
        return read_file(tmp_path / "class.ZIP", **options)

    return read


def given(records):
    return {one.student.key: (one.student.name, one.text) for one in records.answers}


def problems(records):
    documents = ((one, document) for one in records.answers for document in one.documents)
    return {one.student.key: document.problem for one, document in documents if document.problem}


@pytest.mark.parametrize("joint", ["/", "_", "_/"], ids=["nested", "flat", "before 4.1"])
def test_moodles_zip(read, joint):
    records = read(
        {
            f"Mei Chen_2_assignsubmission_file{joint}b_2.txt": "Third.",
            f"Mei Chen_2_assignsubmission_file{joint}a.docx": as_docx("Mei Chen", "Second."),
            f"Mei Chen_2_assignsubmission_onlinetext{joint}teksti.html": online_text("1 &lt; 2"),
            f"José ONeil_14_assignsubmission_file{joint}ñ.pdf": as_pdf("José O'Neil", "Mine."),
            f"Mei Chen_15_assignsubmission_file{joint}scan.pdf": as_scan(),
            "grades.csv": "a,b",
        }
    )
    assert given(records) == {
        "Participant 2": ("Mei Chen", "1 < 2\n\nSecond.\n\nThird."),
        "Participant 14": ("José ONeil", "Mine."),
        "Participant 15": ("Mei Chen", ""),
    }
    assert list(problems(records)) == ["Participant 15"]
    assert [question.key for question in records.questions] == ["submission"]
    assert "grades.csv" in records.warnings[0]


@pytest.mark.parametrize(
    ("folders", "students"),
    [
        (["Participant_7", "Osallistuja_8"], {"Participant 7": "", "Participant 8": ""}),
        (["Group A_7", "Group B_8"], {"Group 7": "Group A", "Group 8": "Group B"}),
        (["Owls_7", "Default group"], {"Group 7": "Owls", "Group 0": "Default group"}),
    ],
)
def test_anonymous_and_group_folders(read, folders, students):
    records = read({f"{folder}_assignsubmission_file/a.txt": "Text." for folder in folders})
    assert {key: name for key, (name, _) in given(records).items()} == students


def test_a_picture_in_online_text_is_flagged_and_kept(read):
    files = {}
    for owner, text in {"Ada_1": "", "Ben_2": "word " * 30}.items():
        folder = f"{owner}_assignsubmission_onlinetext"
        files[f"{folder}/onlinetext.html"] = online_text(f'{text}<img src="a.png">')
        files[f"{folder}/a.png"] = as_png()
    records = read(files)
    assert problems(records) == dict.fromkeys(
        ["Participant 1", "Participant 2"], "It is a picture."
    )
    assert [one.documents[0].content for one in records.answers] == [as_png()] * 2


def test_a_file_linked_in_online_text_is_read_and_one_taken_out_is_not(read):
    folder = "Ada_1_assignsubmission_onlinetext"
    files = {f"{folder}/my notes.txt": "Linked.", f"{folder}/old.png": as_png()}
    page = f"{folder}/onlinetext.html"
    records = read(files | {page: online_text('<a href="./my%20notes.txt">See</a>')})
    assert (given(records)["Participant 1"][1], problems(records)) == ("See\n\nLinked.", {})


def test_a_picture_from_elsewhere_is_flagged_beside_a_linked_file(read):
    folder = "Ada_1_assignsubmission_onlinetext"
    page = online_text('<img src="https://example.org/a.png"><a href="a.txt">See</a>')
    assert problems(read({f"{folder}/onlinetext.html": page, f"{folder}/a.txt": "Linked."}))


def test_canvass_zip(read):
    records = read(
        {
            "okaada_11_text.html": canvas_page("Ada Oka", "<div><h1>Heat</h1><p>It rises.</div>"),
            "liben_LATE_12_901_my_12_34_essay.docx": as_docx("Ben Li", "Late."),
            "liben_LATE_12_902_notes.txt": "Notes.",
            "daycy_13_link.html": canvas_page("Cy Day", '<a href="https://x.org/a">Click</a>'),
            "anon_aB3dE_text.html": canvas_page("Dee Secret", "<p>Hidden.</p>"),
            "LATE_anon_12345_903_a.txt": "Also hidden.",
            "foxeli_14_text.html": canvas_page("Eli Fox", '<img src="https://x.org/a.png">'),
        }
    )
    assert given(records) == {
        "11": ("Ada Oka", "Heat\n\nIt rises."),
        "12": ("liben", "Late.\n\nNotes."),
        "13": ("Cy Day", ""),
        "14": ("Eli Fox", ""),
        "anon_aB3dE": ("", "Hidden."),
        "anon_12345": ("", "Also hidden."),
    }
    assert sorted(problems(records)) == ["13", "14"]


def test_a_canvas_quizs_files_go_to_their_questions(read):
    records = read({f"oka_ada11_question_{n}_90{n}_a.txt": f"On {n}." for n in (7, 8)})
    assert [(a.student.key, a.question_key, a.text) for a in records.answers] == [
        ("11", "7", "On 7."),
        ("11", "8", "On 8."),
    ]


def test_dates_in_file_names_are_not_canvass_ids(read):
    assert len(read({f"essay_2026_11_{name}.txt": name for name in ("ada", "ben")}).answers) == 2


def test_a_file_per_student(read):
    records = read(
        {
            "ada_oka_essay.docx": as_docx("Ada Oka", "Heat."),
            "ada_oka_essay.pdf": as_pdf("Heat."),
            "Ben@X.org.md": "*Light.*",
            "Väinö.pages": "x",
            "marks.xlsx": "x",
        }
    )
    assert given(records) == {
        "ada_oka_essay": ("ada oka essay", "Heat."),
        "ben@x.org": ("", "Light."),
        "Väinö": ("Väinö", ""),
    }
    assert list(problems(records)) == ["Väinö"]


def test_a_folder_per_student_unless_told_otherwise(read):
    files = {"Ada/essay.txt": "One.", "Ada/more/notes.txt": "Two.", "Ben/essay.txt": "Three."}
    records = read(files)
    assert given(records) == {"Ada": ("Ada", "One.\n\nTwo."), "Ben": ("Ben", "Three.")}
    assert "Each folder is taken for one student's" in records.warnings[0]
    assert list(given(read(files, students_by=StudentsBy.FILE))) == [
        "Ada/essay",
        "notes",
        "Ben/essay",
    ]


def test_a_folder_per_section_is_not_one_student(read):
    names = {"Monday": ["ada", "ben", "cy"], "Friday": ["dee", "eli", "fay"]}
    assert len(read({f"{day}/{n}.txt": n for day in names for n in names[day]}).answers) == 6


def read_one(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    return read_file(tmp_path / name)


@pytest.mark.parametrize(
    ("content", "answers"),
    [
        (b"Essay\n\nWhy, then, is it so?\n\tBecause, student, it is.\n\tYes.", {"Ada": None}),
        (b"student\tWhy?\nBen\theat\n", {"Ben": "heat"}),
        (b"student,answer\nBen,heat\n", {"Ben": "heat"}),
    ],
)
def test_a_text_file_is_an_essay_unless_it_has_a_header(tmp_path, content, answers):
    records = read_one(tmp_path, "Ada.txt", content)
    expected = {key: text or content.decode() for key, text in answers.items()}
    assert {one.student.key: one.text for one in records.answers} == expected


def test_a_zip_of_one_table_is_that_table_unless_a_student_handed_it_in(tmp_path):
    table = "student,answer\nBen,heat\n"
    assert given(read_one(tmp_path, "a.zip", as_zip({"Form.csv": table})))["Ben"][1] == "heat"
    handed_in = as_zip({"Ada_1_assignsubmission_file/a.csv": table})
    assert list(problems(read_one(tmp_path, "b.zip", handed_in))) == ["Participant 1"]


def member(**fields):
    made = tarfile.TarInfo()
    for name, value in fields.items():
        setattr(made, name, value)
    return made


def test_a_tar_archives_links_are_passed_over(tmp_path):
    (tmp_path / "own.txt").write_text("Not handed in.")
    link = member(type=tarfile.SYMTYPE, linkname=str(tmp_path / "own.txt"))
    content = as_tar({"./Väinö.txt": "Hei.", "ben.txt": link})
    assert given(read_one(tmp_path, "a.tgz", content)) == {"Väinö": ("Väinö", "Hei.")}


@pytest.mark.parametrize(
    ("build", "cause"),
    [
        (lambda: as_tar({"a.txt": "Text."})[:-12], "damaged or cut short"),
        (lambda: gzip.compress(b"student,answer"), "not a tar archive"),
        (lambda: as_tar({"a" * 9000: "Text."}), "damaged"),
        (lambda: as_tar({"a.txt": member(size=1001 << 20)}), "once unpacked.*1,000 MB"),
        (lambda: gzip.compress(member(name="a.txt").tobuf() * 10_001), "10,000 files"),
    ],
)
def test_a_refused_tar_archive_names_the_cause(tmp_path, build, cause):
    with pytest.raises(UnreadableFile, match=cause):
        read_one(tmp_path, "a.tar.gz", build())


def test_a_mac_zips_names_keep_their_accents(tmp_path):
    content = as_zip({"VXXinYY.txt": "Hei."}).replace(b"VXXinYY", "Väinö".encode())
    assert list(given(read_one(tmp_path, "a.zip", content))) == ["Väinö"]


def claiming(size, names):
    """A ZIP whose directory says that each file unpacks to this size."""
    parts = as_zip(dict.fromkeys(names, "Text.")).split(b"PK\x01\x02")
    claimed = [part[:20] + struct.pack("<I", size) + part[24:] for part in parts[1:]]
    return b"PK\x01\x02".join([parts[0], *claimed])


REFUSED = {
    "cut": (as_zip({"a.txt": "Text."})[:40], "damaged or cut short"),
    "empty": (as_zip(LITTER), "no files"),
    "only tables": (as_zip({"a.csv": "x", "b.zip": "x"}), "no documents among a.csv, b.zip"),
    "bomb": (claiming(600 << 20, ["a.txt", "b.txt"]), "once unpacked.*1,000 MB"),
    "crowd": (as_zip({f"{n}.txt": "" for n in range(10_001)}), "10,000 files"),
}


@pytest.mark.parametrize("name", REFUSED)
def test_a_refused_archive_names_the_cause(tmp_path, name):
    with pytest.raises(UnreadableFile, match=REFUSED[name][1]):
        read_one(tmp_path, "a.zip", REFUSED[name][0])


def test_one_bad_file_in_an_archive_stops_no_other(tmp_path):
    content = bytearray(as_zip({"ada.txt": "word " * 99, "ben.txt": "Fine."}))
    content[40:44] = bytes(4)
    records = read_one(tmp_path, "a.zip", content)
    assert "damaged" in problems(records)["ada"] and given(records)["ben"][1] == "Fine."
    oversized = read_one(tmp_path, "b.zip", claiming(60 << 20, ["ada.txt"]))
    assert problems(oversized) == {"ada": "It is larger than the limit of 50 MB."}


def printed(capsys, path):
    call_command("read", path, json=True)
    output = capsys.readouterr()
    return {(one["student"], one["text"]) for one in json.loads(output.out)}, output.err


def test_read_leaves_out_a_scan_and_says_why(tmp_path, capsys):
    for name, content in {"ada.pdf": as_scan(), "ben.txt": b"", "cy.txt": b"Heat."}.items():
        (tmp_path / name).write_bytes(content)
    answers, warnings = printed(capsys, tmp_path)
    assert answers == {("ben", ""), ("cy", "Heat.")}
    assert "ada, ada.pdf: unreadable. It is a scan" in warnings
    call_command("read", tmp_path)
    assert "answers: 3, blank: 1, unreadable: 1" in capsys.readouterr().out


def test_read_takes_every_export_of_a_real_moodle(capsys):
    exports = [one for one in shared_file("lms/moodle-exports").iterdir() if one.suffix != ".json"]
    answers = {path.name: printed(capsys, path)[0] for path in exports}
    assert all(answers.values())
    assert answers["submissions.zip"] == answers["submissions-flat.zip"]
    texts = [{text for _, text in answers[f"submissions{n}.zip"]} for n in ("", "-anonymous")]
    assert texts[0] == texts[1] and len(texts[0]) == 3
    assert dict(answers["grading-worksheet.csv"]).keys() == {"Participant 2", "Participant 3"}


def texts(records):
    labels = {one.key: one.label for one in records.questions}
    return {(a.student.key, labels[a.question_key], a.attempt): a.text for a in records.answers}


def test_blackboards_receipts(read):
    link = '<a data-bbfile="{}" href="x">a.txt</a>'
    files = (
        blackboard_attempt(
            "Ada Oka (a_oka)", "a_oka", f"<p>One.</p>{link}", {"a.txt": "Ada Oka\nTwo."}
        )
        | blackboard_attempt("Ben Li (bli)", "bli", "x < 1\n\nComments:\nMine.", comment="Sorry!")
        | blackboard_attempt("Cy Day (cy)", "cy", comment="In the wrong box.")
        | blackboard_attempt("Team 2", "Team 2", files={"a.txt": "Ours."})
        | blackboard_attempt("Anonymous", "anonymous", "<p>Hidden.</p>")
        | blackboard_attempt("Eli Fox (eli)", "eli", files={"lost.txt": ""})
    )
    records = read({name: data for name, data in files.items() if not name.endswith("lost.txt")})
    assert given(records) == {
        "a_oka": ("Ada Oka", "One.\n\nTwo."),
        "bli": ("Ben Li", "x < 1\n\nComments:\nMine."),
        "cy": ("Cy Day", "In the wrong box."),
        "Team 2": ("", "Ours."),
        "anonymous 2026-03-04-09-15-00": ("", "Hidden."),
        "eli": ("Eli Fox", ""),
    }
    assert list(problems(records)) == ["eli"]
    assert records.answers[0].documents[0].name == "a.txt"
    assert "Ben Li: “Sorry!”" in records.warnings[0]


def test_a_translated_receipt_keeps_a_short_answer_and_a_comment(read):
    records = read(
        blackboard_attempt("Ada Oka (a)", "a", files={"a.txt": "Uno."}, words=SPANISH)
        | blackboard_attempt("Ben Li (b)", "b", "Porque hace calor.", words=SPANISH)
        | blackboard_attempt("Cy Day (c)", "c", "Tres.", comment="Lo siento.", words=SPANISH)
    )
    assert [one.text for one in records.answers] == ["Uno.", "Porque hace calor.", "Tres."]
    assert "Cy Day: “Lo siento.”" in records.warnings[-1]


def test_several_attempts_follow_the_rule(read):
    files = {}
    for day, text in {9: "Draft.", 10: "Final.", 11: ""}.items():
        files |= blackboard_attempt("Ada Oka (ada)", "ada", text, day=day)
    with pytest.raises(UnreadableFile, match="Ada Oka has several attempts"):
        read(files)
    assert list(texts(read(files, repeats=Repeats.FIRST)).values()) == ["Draft."]
    last = read(files, repeats=Repeats.LAST)
    assert texts(last) == {("ada", "Submission", 1): "Final."}
    assert "left out, for: Ada Oka." in last.warnings[0]
    every = read(files, repeats=Repeats.HIGHEST)
    assert [(a.attempt, a.text) for a in every.answers] == [(1, "Draft."), (2, "Final."), (3, "")]
    assert every.counting == "highest"


@pytest.mark.parametrize(
    ("joint", "earlier", "later"),
    [
        (" - ", "Mar 9, 2026 1140 AM", "Mar 9, 2026 105 PM"),
        ("/", "30 maart 2026 2359", "2 mei 2026 905"),
        ("/", "2026-03-09 0915", "2026-03-10 0800"),
        (" - ", "9.3.2026 915", "10.3.2026 800"),
        (" - ", "9 mars 2026 9 h 15", "10 mars 2026 8 h 00"),
    ],
)
def test_brightspaces_resubmissions(read, joint, earlier, later):
    essay = "Cars harm the lungs of children who live beside busy roads."
    second = {
        "Ada Oka": ("Essay_v2.txt", "Rewritten from the start to the end."),
        "Ben Li": ("sources.txt", "Sources."),
        "Cy Day": ("cars.txt", f"{essay} Ban them."),
        "Eli Fox": ("trams.txt", "Cheaper trams would do more good than any ban."),
    }
    files = brightspace_index({"Li, Ben": ["<p>Forgot these.</p>"]})
    for number, (name, (file_name, text)) in enumerate(second.items(), 1):
        files[f"{number}-77 - {name} - {earlier}{joint}essay.txt"] = essay
        files[f"{number}-77 - {name} - {later}{joint}{file_name}"] = text
    records = read(files)
    assert [one.text for one in records.answers[:3]] == [
        "Rewritten from the start to the end.",
        f"{essay}\n\nSources.",
        f"{essay} Ban them.",
    ]
    assert list(problems(records)) == ["4"]
    warnings = " ".join(records.warnings)
    assert "kept beside it, for: Ada Oka, Cy Day." in warnings
    assert records.answers[0].documents[1].content == essay.encode()
    assert "joined into one answer for: Ben Li, Eli Fox." in warnings
    assert "Ben Li: “Forgot these.”" in warnings


def test_brightspaces_groups_and_text_submissions(read):
    records = read(
        brightspace_index({"Owls": [""], "Day, Cy": ["<p>New.</p>", "<p>Old.</p>"]})
        | {
            "5-77 - Owls - Ada Oka - Mar 4, 2026 915 AM/index.html": "<p>Draft.</p>",
            "5-77 - Owls - Ben Li - Mar 5, 2026 915 AM/index.html": "<p>Ours.</p>",
        }
    )
    assert given(records) == {"Owls": ("", "Ours."), "Day, Cy": ("Cy Day", "New.")}
    assert "kept beside it, for: Owls, Cy Day." in records.warnings[0]
    assert b"Old." in records.answers[1].documents[0].content


def test_an_exam_answer_without_a_file_is_not_blank(read):
    files = exam_summary({31: "Why?"}) | {
        "70/31 #original_question_removed/a-1-900/summary.txt": "Because.",
        "70/31/b2-901": "",
    }
    records = read(files)
    assert texts(records) == {("a-1", "Q1", 1): "Because.", ("b2", "Q1", 1): ""}
    assert (list(problems(records)), records.questions[0].text) == (["b2"], "Why?")


def test_insperas_kinds_of_question(tmp_path):
    questions = [
        inspera_question(1, "Heat", "<p>It &#60; 2</p>", maxQuestionScore=2.5, questionId=11),
        inspera_question(2, "Code", "<h1>Hi</h1>\nx<y"),
        inspera_question(3, "Pick", "simpleChoice_IA1"),
        inspera_question(4, "Capital", "Oslo", autoScore=1),
        inspera_question(5, "Scan", question_type="uploadInteraction"),
    ]
    export = inspera_export({10040: questions, 10041: []})
    records = read_one(tmp_path, "a.json", export)
    assert [one.text for one in records.answers][:2] == ["It < 2", "<h1>Hi</h1>\nx<y"]
    assert [one.label for one in records.questions if one.is_choice] == ["Q3", "Q4"]
    assert [one.is_readable for one in records.answers] == [True] * 4 + [False]
    assert (records.questions[0].key, records.questions[0].max_points) == ("11", 2.5)
    assert "not sitting the test: 10041" in records.warnings[0]
    for content, cause in {export[:-9]: "cut short", b'{"a": 1}': "not a table"}.items():
        with pytest.raises(UnreadableFile, match=cause):
            read_one(tmp_path, "b.json", content)


ADA, BEN = "Oka_Ada_61_20260304_101500", "Li_Ben_62_20260304_101500"


def test_essay_downloads_drawn_questions_attachments_and_statistics(read):
    counted = "\n\n1 words, 4 characters (not counting spaces)"
    records = read(
        {
            f"{ADA}/Q_1_-_Ice_response.txt": f"Gaps.\nAttachments: response.txt (5 bytes){counted}",
            f"{ADA}/Q_1_-_Ice_attachments/response.txt": "More.",
            f"{ADA}/Q_2_-_Drawn_response.txt": counted,
            f"{ADA}/Q_2_-_Drawn_questiontext.txt": "Why salt?",
            f"{BEN}/Q_1_-_Drawn_response.txt": "Moon.",
            f"{BEN}/Q_1_-_Drawn_questiontext.txt": "Why tides?",
            f"{BEN}/Q_2_-_Ice_response.txt": "Air.Attachments: a.pdf (1.5 KB)",
        }
    )
    assert texts(records) == {
        ("Oka Ada", "Ice", 1): "Gaps.\n\nMore.",
        ("Li Ben", "Ice", 1): "Air.",
        ("Li Ben", "Drawn", 1): "Moon.",
        ("Oka Ada", "Drawn (2)", 1): "",
    }
    assert list(problems(records)) == ["Li Ben"]


def test_essay_downloads_pdfs_lose_their_headers(tmp_path):
    pages = [("Antwort", "Ice has gaps."), ("Antwort", "So it floats.")]
    files = {
        f"{ADA}/Question_1_-_Ice_response.pdf": headed_pdf("Ada O'ka", *pages),
        f"{ADA}/Question_1_-_Ice_questiontext.pdf": headed_pdf(
            "Presented to: Ada O'ka", ("Question text", "Why?")
        ),
        f"{BEN}/Question_1_-_Ice_response.pdf": headed_pdf("Li Ben", ("Antwort",)),
        f"{BEN}/Question_1_-_Ice_questiontext.pdf": headed_pdf(
            "Presented to: Li Ben", ("Question text", "Why?")
        ),
    }
    records = read_one(tmp_path, "a.zip", as_zip(files))
    assert [one.text.split() for one in records.answers] == [
        [],
        ["Ice", "has", "gaps.", "So", "it", "floats."],
    ]
    assert [one.text for one in records.questions] == ["Why?"] and not problems(records)


def test_an_all_in_one_pdf_is_divided_into_its_questions(tmp_path):
    title = "Response to Question {}".format
    pages = [(title(1), "Gaps."), (title(1), "Air."), (title(2),), (title(3), "Moon.")]
    name = f"{ADA}_allquestions_response.pdf"
    records = read_one(tmp_path, "a.zip", as_zip({name: headed_pdf("Oka Ada", *pages)}))
    assert [one.text.split() for one in records.answers] == [["Gaps.", "Air."], [], ["Moon."]]
    assert "only by their place" in records.warnings[0]
    with pytest.raises(UnreadableFile, match="cannot be divided"):
        read_one(tmp_path, "b.zip", as_zip({name: headed_pdf("Oka Ada", *pages[2:])}))


def handed_to_brightspace(day, name, user="5-77 - Ada Oka"):
    return f"{user} - Mar {day}, 2026 915 AM - {name}"


QUOTED = "Read the passage on the growth of cities and then answer in your own words."


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("essay.png", as_png()),
        ("essay.xlsx", b"PK"),
        ("essay.txt", "P.S. Thanks."),
        ("part 2.txt", f"{QUOTED} Rents rose."),
    ],
    ids=["picture", "workbook", "note", "same question quoted"],
)
def test_a_later_file_that_is_no_revision_displaces_nothing(read, name, content):
    first = {handed_to_brightspace(4, "essay.txt"): f"{QUOTED} Mills drew people in."}
    records = read(first | {handed_to_brightspace(5, name): content})
    assert "Mills drew people in." in records.answers[0].text
    assert list(problems(records)) == ["5"]


def test_a_revision_beside_its_earlier_appendix_needs_no_reader(read):
    sent = [(4, "essay.txt", QUOTED), (4, "refs.txt", "Refs."), (5, "essay.txt", f"{QUOTED} More.")]
    records = read({handed_to_brightspace(day, name): text for day, name, text in sent})
    assert (records.answers[0].text, problems(records)) == (f"{QUOTED} More.\n\nRefs.", {})


def test_a_large_class_gets_one_short_warning_of_each_kind(tmp_path):
    files = brightspace_index({f"Oka{n}, Ada": ["Thanks!"] for n in range(30)})
    for n in range(30):
        for day in (4, 5):
            files[handed_to_brightspace(day, "a.txt", f"{n}-77 - Ada Oka{n}")] = f"Day {day}."
    warnings = read_one(tmp_path, "a.zip", as_zip(files)).warnings
    assert ["and 25 more" in one for one in warnings] == [True, True]


def test_brightspaces_text_submissions_beside_a_teachers_file(read):
    table = "<table><tr><td><p><b>Cause:</b> heat</p></td><td>Up</td></tr></table>"
    records = read(
        brightspace_index({"李, 明": [f"<p>李 明</p><p>One.</p>{table}"]}) | {"rubric.txt": "Mine."}
    )
    ((name, text),) = given(records).values()
    assert name == "明 李" and text.startswith("One.") and "Cause: heat" in text and "Up" in text
    assert records.warnings[0].endswith("rubric.txt.") and len(records.warnings) == 1


def test_a_student_whom_only_the_index_has_is_named(read):
    index = brightspace_index({"Oka, Ada": [""], "Day, Cy": [""]})
    (warning,) = read(index | {handed_to_brightspace(4, "a.txt"): "One."}).warnings
    assert warning.endswith("no work in the download: Day, Cy.")


def test_one_receipt_among_a_teachers_files(read):
    files = blackboard_attempt("Ada Oka (a)", "a", "Typed.") | {"a.txt": "Mine.", "b.txt": "Too."}
    assert given(read(files)) == {"a": ("Ada Oka", "Typed.")}


def test_a_translated_receipt_with_nothing_handed_in_is_blank(read):
    files = blackboard_attempt("Ada Oka (a)", "a", "<p>Uno.</p>", words=SPANISH)
    records = read(files | blackboard_attempt("Ben Li (b)", "b", words=SPANISH))
    assert [one.text for one in records.answers] == ["Uno.", ""]


def test_timed_worksheets_are_no_receipts(read):
    sheet = "Name: {}\nClass: 9\n\nQuestion:\nWhy?\n\nAnswer:\nHeat.\n"
    files = {f"essay_{one}_2026-03-04-09-15-00.txt": sheet.format(one) for one in ("ada", "ben")}
    assert read(files).source == "A file per student"


def in_folders(*downloads):
    return {f"{n}/{name}": data for n, one in enumerate(downloads) for name, data in one.items()}


def test_two_downloads_put_together_double_and_lose_nothing(read):
    first = {handed_to_brightspace(4, "a.txt"): "One."} | brightspace_index({"Oka, Ada": ["Hi"]})
    second = first | brightspace_index({"Oka, Ada": ["Hi"], "Day, Cy": ["Typed."]})
    records = read(in_folders(first, second))
    assert given(records) == {"5": ("Ada Oka", "One."), "Day, Cy": ("Cy Day", "Typed.")}
    assert [one.name for one in records.answers[0].documents] == ["a.txt", "Comments.txt"]


def test_a_candidate_in_two_exports_sat_once(read):
    export = {"a.json": inspera_export({7: [inspera_question(1, "Heat", "Up.")]})}
    assert len(read(in_folders(export, export), repeats=Repeats.HIGHEST).answers) == 1


def renamed(files, in_name, in_receipt):
    return {
        name.replace(*in_name): data.replace(*in_name).replace(*in_receipt)
        for name, data in files.items()
    }


@pytest.mark.parametrize(
    "files",
    [
        {handed_to_brightspace(n, "essay.txt", f"5-7{n} - Ada Oka"): f"Week {n}." for n in (4, 5)},
        blackboard_attempt("Ada Oka (ada)", "ada", "One.")
        | renamed(
            blackboard_attempt("Ada Oka (ada)", "ada", "Two.", day=5), ("_1", "_2"), ("", "")
        ),
    ],
    ids=["brightspace", "blackboard"],
)
def test_two_assignments_are_not_taken_for_a_resubmission(read, files):
    with pytest.raises(UnreadableFile, match="Ada Oka has work for two assignments"):
        read(files, repeats=Repeats.LAST)


def test_signs_that_blackboards_file_names_lack(read):
    files = blackboard_attempt("Sé O'Neil (s.o'neil)", "s.oneil", files={"a.txt": "Sé O'Neil\nHi."})
    records = read(renamed(files, ("", ""), ("Assignment: Essay_1", "Assignment: Essay: 1?")))
    assert given(records) == {"s.o'neil": ("Sé O'Neil", "Hi.")}


def test_an_attempt_of_only_a_comment_does_not_displace_the_essay(read):
    records = read(
        blackboard_attempt("Ada Oka (ada)", "ada", "The essay.")
        | blackboard_attempt("Ada Oka (ada)", "ada", comment="Did it arrive?", day=5),
        repeats=Repeats.LAST,
    )
    assert given(records) == {"ada": ("Ada Oka", "The essay.")}
    assert "Did it arrive?" in records.warnings[0]


@pytest.mark.parametrize(
    "names",
    [
        [f"2025-26 - History - Spring 2026 essays/{one}.txt" for one in ("Ada", "Ben")],
        ["Ada.txt", handed_to_brightspace(4, "essay.txt")],
        ["Ada.txt", "Essay_ben_attempt_2026-03-04-09-15-00_essay.txt"],
        ["Ada/index.html", "Ben/index.html"],
        ["2025-26 - History/Ada.txt", "2025-26 - History/index.html"],
        ["2025-26 - Ada - essay.txt", "index.html"],
    ],
)
def test_loose_files_are_no_systems_download(read, names):
    records = read({name: f"Essay {number}." for number, name in enumerate(names)})
    assert (records.source.endswith("per student"), len(records.answers)) == (True, 2)


@pytest.mark.parametrize("counted", ["", "\n\n6 Wörter, 30 Zeichen (ohne Leerzeichen)"])
def test_an_answer_shaped_like_a_word_count_is_kept(read, counted):
    written = {ADA: "It has 3 protons, 4 neutrons (lithium)", BEN: "Seven."}
    records = read({f"{who}/Q_1_-_Li_response.txt": one + counted for who, one in written.items()})
    assert {one.text for one in records.answers} == set(written.values())
