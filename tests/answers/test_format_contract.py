"""What every system's format must do, on the same class."""

from importlib import import_module

import pytest

from essaygrade.answers.readers import Table, UnreadableFile, open_files, read_file
from essaygrade.answers.readers.entries import entries_at
from essaygrade.answers.readers.submissions import formats as of_files
from essaygrade.answers.readers.tables import formats as of_tables
from tests.support.samples.downloads import SITTING

MODULES = sorted({one.__module__ for one in (*of_tables.FORMATS, *of_files.FORMATS)})


def words(text):
    return " ".join(text.split())


def claiming(path):
    opened = open_files(entries_at(path))
    if isinstance(opened, Table):
        return [one.__module__ for one in of_tables.FORMATS if one(opened).fits()]
    return [sort.__module__ for sort in of_files.FORMATS if sort(opened)]


@pytest.mark.parametrize("module", MODULES, ids=lambda name: name.rpartition(".")[2])
def test_a_download_is_read_whole_with_no_mapping(module, tmp_path):
    samples = import_module(f"tests.support.samples.downloads.{module.rpartition('.')[2]}")
    downloads = list(samples.downloads(SITTING))
    assert downloads
    for download in downloads:
        path = tmp_path / download.name
        path.write_bytes(download.content)
        assert claiming(path) == [module], download.name
        if download.refusal:
            with pytest.raises(UnreadableFile, match=download.refusal):
                read_file(path)
            continue

        records = read_file(path)

        assert records.source
        assert len(records.questions) == download.questions
        if download.has_wording:
            wording = tuple(one.text for one in records.questions)
            assert wording == SITTING.questions[: download.questions]
        assert all(one.is_readable and one.points is None for one in records.answers)
        places = {one.key: place for place, one in enumerate(records.questions)}
        by_student = {}
        for one in records.answers:
            by_student.setdefault(one.student, {})[places[one.question_key]] = words(one.text)
        expected = [
            {
                place: words(text)
                for place, text in enumerate(writer.answers[: download.questions])
                if text or download.has_blanks
            }
            for writer in SITTING.writers
        ]
        assert sorted(by_student.values(), key=lambda one: one[0]) == sorted(
            expected, key=lambda one: one[0]
        )
        for student, answers in by_student.items():
            writer = SITTING.writers[expected.index(answers)]
            known_as = f"{student.key} {student.name} {student.email}".casefold()
            assert writer.first.casefold() in known_as or str(writer.number) in known_as
