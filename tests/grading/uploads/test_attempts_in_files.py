from essaygrade.answers.models import Answer
from tests.support.clients.pages import UploadPage, form_values
from tests.support.samples.archives import blackboard_attempt
from tests.support.samples.documents import as_zip


def test_the_preview_asks_which_attempts_count_and_remembers(teacher, course):
    content = as_zip(
        blackboard_attempt("Ada Oka (ada)", "ada", "Heat makes it rise.", day=4)
        | blackboard_attempt("Ada Oka (ada)", "ada", "It is less dense.", day=5)
    )
    page = UploadPage(teacher, course, content, "gradebook.zip")
    assert "Ada Oka has several attempts" in page.text
    assert form_values(page.page)["repeats"] == ["refuse"]

    assert page.change({"repeats": "highest"}).store({}), page.text
    assert set(Answer.objects.values_list("attempt", "text")) == {
        (1, "Heat makes it rise."),
        (2, "It is less dense."),
    }

    again = UploadPage(teacher, course, content, "gradebook.zip")
    assert form_values(again.page)["repeats"] == ["highest"]
    assert "0 new answers, 2 already here" in again.text
