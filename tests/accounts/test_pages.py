"""The pages about accounts keep text as text, and they and the mail are translated."""

from django.test import Client
from django.utils.translation import gettext

from essaygrade.courses.api import create_course
from essaygrade.courses.models import User
from essaygrade.courses.notices import tell
from tests.accounts.conftest import PASSWORD, delivered
from tests.accounts.pages import every_page
from tests.courses import test_translation as translation
from tests.support.clients.pages import client_for
from tests.support.samples.lookalikes import in_reply, name, prose
from tests.support.translation import Proofreader, in_cyrillic

folder, offered = translation.folder, translation.offered


def test_names_and_titles_stay_text(root, tess, smtp):
    User.objects.update(display_name=name("grader"))
    course = create_course(prose("course"), root)
    pages = every_page(client_for(root), Client(), root, tess, course, smtp, name("invited"))
    roles = {page: in_reply(reply) for page, reply in pages.items()}
    assert roles["list"] == roles["graders"] == {"grader", "course", "invited"}
    assert roles["open-made-assistant"] == roles["self"] == {"grader", "course"}


def test_the_pages_and_each_readers_mail_are_translated(offered, root, tess, smtp):
    data = ["Rosa Root", "Tess Teacher", "Biology", "Rita", "essaygrade", "grade.example.edu"]
    admin, stranger = Proofreader(root, data), Proofreader(None, data)
    every_page(admin, stranger, root, tess, create_course("Biology", root), smtp, "Rita")
    admin.assert_no_faults()
    stranger.assert_no_faults()

    User.objects.update(is_active=True, email="someone@example.edu")
    stranger.post("/sign-in", {"username": "tess", "password": PASSWORD})
    tell(User.objects.order_by("pk"), lambda: (gettext("Sign in"), ""), "/")
    assert [one["Subject"] for one in delivered(smtp)] == ["Sign in", in_cyrillic("Sign in")]
