"""A real Moodle's own downloads, read as a teacher would upload them."""

import pytest

from essaygrade.answers.readers import UnreadableFile, read_file
from tests.moodle.moodle import needs_moodle
from tests.moodle.samples import WHY, essay

pytestmark = needs_moodle

FORMULA = r"<p>It holds 10<sup>3</sup> g of H<sub>2</sub>O, or \(\frac{a}{b}\).</p>"


@pytest.fixture
def download(with_plugin, moodle, tmp_path):
    session = moodle.session(with_plugin.tess)

    def saved(name, address):
        (tmp_path / name).write_bytes(session.get(f"{moodle.url}{address}").content)
        return tmp_path / name

    return saved


def test_a_quizs_reports(with_plugin, download):
    school = with_plugin
    quiz = school.add_quiz({"why": WHY, "how": essay("How much water?", 2)})
    school.attempt(quiz, school.ada, {"why": "<p>Salt draws <b>water</b> out.</p>", "how": FORMULA})
    school.attempt(quiz, school.jose, {"why": "<p>Kesällä x &lt; 3.</p>"})
    pulled = school.pull("Quiz")
    report = f"/mod/quiz/report.php?id={quiz.cmid}&attempts=enrolled_with&onlygraded="
    for name, form in (("report.csv", "csv"), ("report.xlsx", "excel")):
        wanted = f"{report}&mode=responses&qtext=1&resp=1&right=0&download={form}"
        records = read_file(download(name, wanted))
        assert [one.text for one in records.questions] == [WHY["text"], "How much water?"]
        assert sum(one.is_blank for one in records.answers) == 1
        assert "Kesällä x < 3." in {one.text for one in records.answers}
        # Moodle has flattened it, so all that can be done is to say so.
        assert any("103 g" in one.text for one in records.answers)
        assert any("10³" in warning for warning in records.warnings)
        with pytest.raises(UnreadableFile, match="Responses"):
            read_file(download(name, f"{report}&mode=overview&slotmarks=1&download={form}"))
    assert pulled.questions.filter(answers__text__startswith="It holds 10³ g of H₂O").exists()


def test_an_assignments_zip_reads_as_it_is_pulled(with_plugin, download):
    school = with_plugin
    assignment = school.add_assignment(school.ada, school.jose)
    pulled = school.pull("Essay").questions.get().answers.values_list("text", flat=True)
    address = f"/mod/assign/view.php?id={assignment.cmid}&action=downloadall"
    records = read_file(download("all.zip", address))
    assert records.source == "Moodle's submissions"
    assert sorted(one.text for one in records.answers) == sorted(pulled)
