import json

import pytest
from django.core.management import CommandError, call_command

from essaygrade.answers.models import Answer
from essaygrade.answers.readers import read_document
from essaygrade.answers.readers.decoding import ENCODINGS
from tests.support.clients.pages import UploadPage, text_of

WARM = "Kesällä on lämmin"
STRAY = f"student,answer\nada,{WARM}\n".encode() + b"ben,caf\xe9 au lait\n"


def table(answer, encoding):
    return f"student,answer\nada,{answer}\nben,because of the tilt\n".encode(encoding)


@pytest.fixture
def read(tmp_path, capsys):
    def run(content, *arguments):
        (tmp_path / "class.csv").write_bytes(content)
        call_command("read", tmp_path / "class.csv", "--json", *arguments)
        out, err = capsys.readouterr()
        return json.loads(out)[0]["text"], err

    return run


@pytest.mark.parametrize(
    ("answer", "encoding", "name"),
    [
        ("Åsa Öberg’s 25 °C", "cp1252", "Windows-1252"),
        ("„Zu heiß“ ist es im Sommer", "cp1252", "Windows-1252"),
        ("летом ось наклонена", "cp1251", "Windows-1251"),
        ("oś jest nachylona do słońca", "cp1250", "Windows-1250"),
        ("地軸が傾いているから", "cp932", "Shift JIS"),
    ],
)
def test_read_names_a_guessed_encoding_with_a_sample(read, answer, encoding, name):
    text, said = read(table(answer, encoding))
    assert text == answer
    assert name in said and answer[:10] in said and "--encoding" in said


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be"])
def test_unicode_is_never_in_doubt(read, encoding):
    answer = f"{WARM} <meta charset=windows-1251> ~{{ab~}}"
    assert read(table(answer, encoding)) == (answer, "")


def test_a_letter_far_down_a_long_table_counts(read):
    rows = "".join(f"s{number},{'tilt ' * 200}\n" for number in range(300))
    text, said = read(f"student,answer\nada,Hi\n{rows}zed,{WARM}\n".encode("cp1252"))
    assert text == "Hi" and WARM in said


def test_read_takes_an_encoding(read):
    assert read(table(WARM, "mac-roman"), "--encoding", "macintosh") == (WARM, "")
    text, said = read(STRAY, "--encoding", "UTF8")
    assert text == WARM and said.startswith("ben, Typed text: unreadable")
    for wrong in ("klingon", "base64"):
        with pytest.raises(CommandError, match="not a known encoding"):
            read(STRAY, "--encoding", wrong)


@pytest.mark.parametrize(
    "content",
    [
        STRAY,
        STRAY.replace(b"\n", b"\r\n"),
        STRAY.replace(b"\n", b"\r"),
        b"\xef\xbb\xbfstudent,answer\nada,Warm\nben,it\x92s the Earth\x92s tilt\n",
    ],
    ids=["LF", "CRLF", "CR", "BOM"],
)
def test_a_stray_byte_in_a_utf8_table_is_refused_by_its_line(read, content):
    with pytest.raises(CommandError, match="UTF-8, but line 3 .*--encoding utf-8"):
        read(content)


def test_a_table_with_a_stray_byte_is_not_stored_until_its_encoding_is_chosen(teacher, course):
    page = UploadPage(teacher, course, STRAY)
    assert "line 3" in text_of(page.page.select_one("[role=alert]"))
    assert not page.store({}) and not Answer.objects.exists()
    assert page.change({"encoding": "utf-8"}).store()
    assert Answer.objects.get(student__key="ada").text == WARM


def test_the_preview_shows_each_reading_and_flags_only_the_damaged_answer(teacher, course):
    page = UploadPage(teacher, course, b"\xef\xbb\xbf" + STRAY)
    assert "not valid Unicode" in page.text
    options = {one["value"]: text_of(one) for one in page.page.select("#encoding option")}
    assert options.keys() == {"", *ENCODINGS} and WARM in options["utf-8"]

    assert page.change({"encoding": "utf-8"}).store()
    assert list(Answer.objects.values_list("student__key", "text", "is_readable")) == [
        ("ada", WARM, True),
        ("ben", "caf\ufffd au lait", False),
    ]


def test_a_choice_reaches_only_its_own_files_that_are_not_unicode(teacher, course):
    files = {"Ada.txt": WARM.encode("cp850"), "Ben.txt": WARM.encode()}
    page = UploadPage(teacher, course, files).change({"encoding": "cp850"})
    assert page.store()
    assert list(Answer.objects.values_list("text", flat=True)) == [WARM, WARM]

    page = UploadPage(teacher, course, files).change({"encoding": "cp850"})
    page.content = {"Cy.txt": WARM.encode("cp1252"), "Dee.txt": b"Hi"}
    assert WARM in text_of(page.change({}).page.select_one("#encoding-choice strong"))


def test_the_same_file_in_another_encoding_asks_before_it_replaces(teacher, course):
    content = table("летом ось наклонена", "cp1251")
    assert UploadPage(teacher, course, content).store({})
    again = UploadPage(teacher, course, content).change({"encoding": "cp1250"})
    assert "now reads differently" in again.text
    assert not again.store({})
    assert Answer.objects.filter(text="летом ось наклонена", is_current=True).exists()


def test_a_document_with_a_stray_byte_goes_to_a_person():
    content = f"{WARM}.\nIt".encode() + b"\x92s the tilt."
    assert "UTF-8, but line 2" in read_document("ada.txt", content).problem
    assert read_document("ada.txt", content, encoding="utf-8").text.startswith(WARM)
