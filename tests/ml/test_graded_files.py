from dataclasses import replace

import pytest

from ml.datasets.questions import (
    DatasetError,
    GradedQuestion,
    read_graded_questions,
    read_test_splits,
    read_train_split,
)
from tests.support.samples.classes import as_csv, shared_file

HEADER = ["question_id", "question", "reference_answer", "answer_id", "answer", "label", "correct"]
ROWS = [
    ["q1", "Why; and how?", "Heat. ||| The sun.", "a1", 'It’s "hot",\nvery', "correct", "1"],
    ["q1", "Why; and how?", "Heat. ||| The sun.", "a2", "1 < 2", "non_domain", "0"],
    ["q1", "Why; and how?", "Heat. ||| The sun.", "a3", "", "incorrect", "0"],
]
EXPECTED = {
    "q1": GradedQuestion(
        "Why; and how?",
        ["Heat.", "The sun."],
        ['It’s "hot",\nvery', "1 < 2", ""],
        [True, False, False],
        [1, 0, 0],
        ["correct", "non_domain", "incorrect"],
        ["a1", "a2", "a3"],
    )
}
XML = """<?xml version="1.0"?>
<question id="q1" module="M">
  <questionText>Why; and how? </questionText>
  <referenceAnswers>
    <referenceAnswer id="r1">Heat.</referenceAnswer>
    <referenceAnswer id="r2" category="MINIMAL">The sun.</referenceAnswer>
  </referenceAnswers>
  <studentAnswers>
    <studentAnswer id="a1" accuracy="correct">It’s "hot",\nvery</studentAnswer>
    <studentAnswer id="a2" accuracy="non_domain">1 &lt; 2</studentAnswer>
    <studentAnswer id="a3" accuracy="incorrect"/>
  </studentAnswers>
</question>"""
PLAIN = as_csv([HEADER, *ROWS])
SHORT = "question_id,question,reference_answer,answer,correct"


@pytest.mark.parametrize(
    "content",
    [
        PLAIN,
        PLAIN.decode().encode("utf-8-sig"),
        PLAIN.decode().encode("cp1252"),
        as_csv([HEADER, *ROWS], delimiter="\t").decode().encode("utf-16"),
        b"sep=;\r\n" + as_csv([HEADER, *ROWS], delimiter=";"),
        as_csv([[f" {name.replace('_', ' ').title()} " for name in HEADER], *ROWS]),
        as_csv([[], [""] * 7, HEADER, ROWS[0], [" "] * 7, HEADER, *ROWS[1:], []]),
        as_csv([["Graded, at last, in autumn"], [], HEADER, *ROWS], delimiter=";"),
        as_csv([[*row, "", ""] for row in (HEADER, *ROWS)], lineterminator="\r"),
        PLAIN.replace(b",1\r", b",TRUE\r").replace(b",0\r", b",0.0\r"),
    ],
)
def test_a_csv_file_reads_the_same_however_it_was_saved(tmp_path, content):
    (tmp_path / "train.csv").write_bytes(content)
    assert read_train_split(tmp_path) == EXPECTED


@pytest.mark.parametrize(
    ("train", "test", "folder"),
    [
        ("training/2way/sciEntsBank", "test/2way/sciEntsBank/test-unseen-answers", "."),
        ("training/3way/beetle", "test/3way/beetle/test-unseen-answers", "training/3way/beetle"),
        ("sciEntsBank/train/Core", "sciEntsBank/test-unseen-answers/Core", "."),
        ("beetle/train/Core", "beetle/test-unseen-answers/Core", "beetle"),
    ],
)
def test_semevals_archives_read_as_the_csv_does(tmp_path, train, test, folder):
    for place, key in ((train, "q1"), (test, "q2")):
        (tmp_path / place).mkdir(parents=True)
        (tmp_path / place / "q.xml").write_text(XML.replace("q1", key), "utf-8")
        (tmp_path / place / "._q.xml").write_bytes(b"\0\5")
    assert read_train_split(tmp_path / folder) == EXPECTED
    assert read_graded_questions(tmp_path / train / "q.xml") == EXPECTED
    assert read_test_splits(tmp_path / folder) == {"test-unseen-answers": {"q2": EXPECTED["q1"]}}


def test_the_makers_own_files_match_the_csv():
    folder = shared_file("data/short-answers/scientsbank")
    from_csv, from_xml = read_train_split(folder), read_graded_questions(folder / "original_xml")
    assert len(from_xml) == 2
    for key, question in from_xml.items():
        # These files have the 3-way labels, and the CSV the 5-way ones.
        assert replace(question, labels=from_csv[key].labels) == from_csv[key]


def test_scores_are_shares_of_the_same_full_marks_in_every_split(tmp_path):
    def write(name, *marks):
        rows = [[key, "Why?", "Heat.", "Sun", correct, score] for key, correct, score in marks]
        (tmp_path / name).write_bytes(as_csv([[*SHORT.split(","), "score"], *rows]))

    write("train.csv", ("a", 1, "3,5"), ("a", 0, 0.7), ("b", 1, 0.5), ("c", 0, 0.25), ("d", 0, 0))
    write("test-x.csv", ("a", 0, 1.75), ("b", 0, 0.25), ("e", 1, 2), ("e", 0, 1))
    train, test = read_train_split(tmp_path), read_test_splits(tmp_path)["test-x"]
    assert [one.scores for one in train.values()] == [pytest.approx([1, 0.2]), [1], [0.25], [0]]
    assert [one.scores for one in test.values()] == [[0.5], [0.5], [1, 0.5]]
    assert GradedQuestion("Why?", [], ["a", "b"], [True, False]).scores == [1, 0]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.csv", "", "has no rows"),
        ("a.csv", f"{SHORT}\n,,,,\n", "has no rows"),
        ("a.csv", "question_id,question,reference_answer,answer\n1,q,r,a", "needs “correct”"),
        ("a.csv", f"{SHORT},Answer\n1,q,r,a,1,b", "two columns named “answer”"),
        ("a.csv", f"{SHORT}\n1,q,r,a,yes", "row 2: “correct” must be 0 or 1, not “yes”"),
        ("a.csv", f"{SHORT}\n1,q,r,a, b,1", "row 2: more cells"),
        ("a.csv", f"{SHORT}\n\n1,q,r", "row 3: fewer cells"),
        ("a.csv", f"{SHORT},score\n1,q,r,a,1,2\n1,q,r,a,0", "row 3: fewer cells"),
        ("a.csv", f'{SHORT}\n1,q,r,"a,1\n1,q,r,b,0', "row 2: a quotation mark"),
        ("a.csv", f"{SHORT}\n,q,r,a,1", "“question_id” is empty"),
        ("a.csv", f"{SHORT}\n1,q,r,a,1\n1,other,r,a,1", "another question under “1”"),
        ("a.csv", f"{SHORT},score\n1,q,r,a,1,nan", "“score” must be a number"),
        ("a.csv", f"{SHORT},score\n1,q,r,a,1,-1", "“score” must be a number"),
        ("a.xlsx", "PK\3\4\0\0", "Save it as CSV"),
        ("a.xml", XML[:200], "cannot be read as XML"),
        ("a.xml", '<!DOCTYPE q [<!ENTITY a "b">]><question>&a;</question>', "EntitiesForbidden"),
        ("a.xml", "<quiz/>", "not SemEval's XML"),
        ("a.xml", XML.replace("non_domain", "good"), "answer 2: “accuracy” must be one of"),
    ],
)
def test_a_faulty_file_is_refused_with_the_cause(tmp_path, name, content, cause):
    (tmp_path / name).write_text(content, "utf-8")
    with pytest.raises(DatasetError, match=cause):
        read_graded_questions(tmp_path / name)
