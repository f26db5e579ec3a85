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


def test_an_answer_with_two_files_of_one_name_is_recognised_again(teacher, course):
    content = as_zip(
        {
            "5-77 - Ada Oka - Mar 4, 2026 915 AM/part 1/answer.txt": "Heat makes it rise.",
            "5-77 - Ada Oka - Mar 4, 2026 915 AM/part 2/answer.txt": "It is less dense.",
        }
    )
    assert UploadPage(teacher, course, content, "week 1.zip").store({})
    assert "0 new answers, 1 already here" in UploadPage(teacher, course, content, "a.zip").text
