import json
import struct

import pytest
from django.core.management import call_command

from essaygrade.answers.readers import StudentsBy, UnreadableFile, read_file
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
