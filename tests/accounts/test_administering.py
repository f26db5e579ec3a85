"""What an administrator does to accounts, on a site without mail."""

import io

import pytest
from django.core.management import CommandError, call_command
from django.test import Client
from django.urls import reverse
from django.utils import timezone

from annotation.researchers import create_token
from essaygrade.accounts import invitations, passwords, standing
from essaygrade.accounts.links import Unusable, find_link
from essaygrade.accounts.models import Link
from essaygrade.core.errors import Refused
from essaygrade.courses.api import create_course, create_local_user, set_role
from essaygrade.courses.models import (
    LogEntry,
    Role,
    User,
)
from essaygrade.courses.sign_in_links import sign_in_path
from tests.accounts.conftest import (
    NEW,
    PASSWORD,
    choose,
    delivered,
    is_signed_in,
    press,
    shown_link,
    signs_in,
)
from tests.privacy import test_restoring as restoring
from tests.support.clients.pages import client_for, form_values, html
from tests.support.clients.school import School
from tests.support.lms.moodle import FakeMoodle
from tests.support.scanning import tables_holding


def events():
    return list(LogEntry.objects.order_by("pk").values_list("event", "actor__username"))[1:]


def page_of(user):
    return reverse("account", args=[user.pk])


def lms_user(course, name, role):
    user = User(username=f"lti:{role}", display_name=name, is_local=False)
    user.set_unusable_password()
    user.save()
    set_role(course, user, role)
    return user


def test_the_list_is_searched_and_has_no_student(admin, tess, course):
    lms_user(course, "Lee Lecturer", Role.INSTRUCTOR)
    student = lms_user(course, "Zebedee", Role.STUDENT)

    def found(**query):
        return [one.text for one in html(admin.get("/accounts/", query)).select("#accounts a")]

    assert found() == ["instructor", "Lee Lecturer", "Rosa Root", "Tess Teacher"]
    assert found(q="teacher TESS@") == ["Tess Teacher"]
    assert (found(kind="lms"), found(kind="administrators")) == (["Lee Lecturer"], ["Rosa Root"])
    assert found(q="Zebedee") == found(q="\0zz", page="x") == []
    assert admin.get(page_of(student)).status_code == 404
    assert admin.post(page_of(student) + "disable").status_code == 404


def test_an_invitation_makes_one_account_with_its_roles(admin):
    form = html(admin.get("/accounts/invite")).select_one("main form")
    assert not form.select("[name=email]")
    values = form_values(form) | {"name": "Rita", "username": "rita", "is_researcher": "on"}
    link = shown_link(admin.post("/accounts/invite", values))
    assert "cannot be shown again" in admin.post("/accounts/invite", values, follow=True).text
    assert tables_holding(link.removeprefix("/link/")) == set()

    assert Client().get(link).status_code == 200
    assert "too short" in choose(link, "short").text
    assert not User.objects.filter(username="rita")
    assert choose(link).request["PATH_INFO"] == reverse("research")
    assert choose(link, "yet another password").status_code == 410
    assert signs_in("rita", NEW)
    assert not User.objects.get(username="rita").is_staff
    assert events() == [
        ("invited", "root"),
        ("invitation_accepted", "rita"),
        ("researcher_appointed", "root"),
    ]


def test_a_username_that_is_taken_or_unfit_is_refused(admin, root, tess):
    link = invitations.invite(root, "rita")
    for username, why in (
        ("TESS", "already an account"),
        ("rita", "been invited"),
        ("a:b", "valid"),
    ):
        page = html(
            press(admin, "/accounts/invite", "main form", name="Someone", username=username)
        )
        assert why in page.select_one(".field-error").text
        assert page.select_one("[name=name]")["value"] == "Someone"
    create_local_user("rita", PASSWORD)
    assert "since been taken" in choose(link).text
    assert signs_in("rita", PASSWORD)


def test_an_invitation_ends_if_withdrawn_or_old_or_its_maker_goes(admin, root, tess):
    standing.set_administrator(root, tess, True)
    tess.refresh_from_db()
    links = [
        invitations.invite(maker, name) for maker, name in ((root, "a"), (root, "b"), (tess, "c"))
    ]
    assert [Client().get(one).status_code for one in links] == [200] * 3
    first = Link.objects.first().pk
    assert (
        "no longer works" in press(admin, "/accounts/", "#invitations form", invitation=first).text
    )
    Link.objects.filter(username="b").update(expires_at=timezone.now())
    standing.set_administrator(root, tess, False)
    assert [choose(one).status_code for one in links] == [410] * 3
    assert ("invitation_withdrawn", "root") in events()


def test_of_two_who_opened_a_link_at_once_one_is_refused(root, tess):
    token = passwords.offer_reset(root, tess, by_mail=False, end_password=False).split("/")[-1]
    first, second = find_link(token), find_link(token)
    passwords.reset(first, NEW)
    with pytest.raises(Unusable):
        passwords.reset(second, "the second's password")


def test_disabling_ends_sessions_links_and_tokens_for_good(admin, root, tess):
    press(admin, page_of(tess), "#researcher")
    used, unused = client_for(tess), client_for(tess)
    api = Client(headers={"Authorization": f"Bearer {create_token(tess, 'Notebook')}"})
    reset, sign_in = shown_link(press(admin, page_of(tess), "#reset")), sign_in_path(tess)
    invitation = invitations.invite_assistant(tess, create_course("History", tess), "Tia")
    assert api.get("/api/v1/datasets/").status_code == 200

    for _ in range(2):
        admin.post(page_of(tess) + "disable")
    assert not is_signed_in(used) and not signs_in("tess", PASSWORD)
    assert "Enable it first" in admin.post(page_of(tess) + "reset", follow=True).text
    press(admin, page_of(tess), "#enable")
    assert not is_signed_in(unused)
    assert api.get("/api/v1/datasets/").status_code == 401
    assert [Client().get(one).status_code for one in (reset, invitation)] == [410, 410]
    assert Client().get(sign_in).url == "/sign-in"
    assert signs_in("tess", PASSWORD)
    assert events()[-2:] == [("account_disabled", "root"), ("account_enabled", "root")]
    assert events().count(("account_disabled", "root")) == 1


def test_the_last_administrator_who_can_sign_in_stays(admin, root, tess):
    assert "your own account" in admin.post(page_of(root) + "disable", follow=True).text
    assert "own password" in press(admin, page_of(root), "#reset", end_password="on").text
    assert "needs an administrator" in press(admin, page_of(root), "#administrator").text
    press(admin, page_of(tess), "#administrator")
    link = shown_link(press(admin, page_of(tess), "#reset", end_password="on"))
    assert "needs an administrator" in press(admin, page_of(root), "#administrator").text
    choose(link)
    assert press(admin, page_of(root), "#administrator").request["PATH_INFO"] == "/"
    assert admin.get("/accounts/").status_code == 403
    # As if his request had passed its check just before he lost the role.
    with pytest.raises(Refused, match="needs an administrator"):
        standing.disable(root, tess)


def test_a_reset_ends_other_sign_ins_and_lifts_the_limit_on_guesses(admin, tess):
    elsewhere = client_for(tess)
    earlier, withdrawn = (shown_link(press(admin, page_of(tess), "#reset")) for _ in range(2))
    assert [Client().get(one).status_code for one in (earlier, withdrawn)] == [410, 200]
    press(admin, page_of(tess), "#withdraw")
    assert choose(withdrawn).status_code == 410
    link = shown_link(press(admin, page_of(tess), "#reset"))
    assert is_signed_in(elsewhere) and signs_in("tess", PASSWORD)
    assert not any(signs_in("tess", "a guess") for _ in range(6))
    assert "Your password is set" in choose(link).text
    assert not is_signed_in(elsewhere)
    assert signs_in("tess", NEW) and not signs_in("tess", PASSWORD)


def test_a_stolen_password_is_ended_at_once(admin, tess):
    thief = client_for(tess)
    link = shown_link(press(admin, page_of(tess), "#reset", end_password="on"))
    assert not is_signed_in(thief) and not signs_in("tess", PASSWORD)
    choose(link)
    assert signs_in("tess", NEW)


def test_a_thiefs_links_end_with_the_stolen_password(admin, root, tess):
    User.objects.filter(pk=tess.pk).update(is_staff=True)
    thief = client_for(tess)
    invited = {"name": "Thief", "username": "thief", "is_administrator": "on"}
    links = [
        shown_link(press(thief, reverse("invite"), "main form", **invited)),
        shown_link(press(thief, page_of(root), "#reset")),
    ]
    press(admin, page_of(tess), "#reset", end_password="on")
    assert [Client().get(one).status_code for one in links] == [410, 410]


def test_changing_ones_password_ends_a_reset_link(admin, tess):
    link, own = shown_link(press(admin, page_of(tess), "#reset")), client_for(tess)
    own.post("/password", {"old_password": PASSWORD, "new_password1": NEW, "new_password2": NEW})
    assert is_signed_in(own) and signs_in("tess", NEW)
    assert Client().get(link).status_code == 410
    assert events()[-1] == ("password_changed", "tess")


def test_an_lms_account_gets_no_password_and_no_site_role(admin, course):
    lee = lms_user(course, "Lee", Role.INSTRUCTOR)
    assert [one["id"] for one in html(admin.get(page_of(lee))).select("main form")] == ["disable"]
    assert "no password here" in admin.post(page_of(lee) + "reset", follow=True).text
    admin.post(page_of(lee) + "role", {"role": "administrator", "give": "on"})
    own = client_for(lee)
    assert own.get("/password").status_code == 403
    with pytest.raises(CommandError, match="has no password"):
        call_command("changepassword", lee.username)
    lee.refresh_from_db()
    assert not (lee.is_staff or lee.has_usable_password() or Link.objects.exists())
    press(admin, page_of(lee), "#disable")
    assert not is_signed_in(own)


def test_a_disabled_instructor_cannot_launch(admin):
    with FakeMoodle() as lms:
        school = School(lms)
        press(admin, page_of(User.objects.get(is_local=False)), "#disable")
        assert not is_signed_in(school.teacher)
        assert "has disabled your account" in school.launch(school.tess).landing.text


def test_one_link_in_the_top_bar_leads_to_all_of_administration(admin, teacher):
    links = html(admin.get("/")).select(".account a")
    assert [one.text for one in links] == ["Help", "Administration", "Your account"]
    tabs = html(admin.get(links[1]["href"])).select(".administration a")
    assert len(tabs) == 5
    for tab in tabs:
        current = html(admin.get(tab["href"])).select(".administration [aria-current]")
        assert [one.text for one in current] == [tab.text]
    assert "Administration" not in teacher.get("/accounts/").text


run = restoring.run


@pytest.mark.django_db(transaction=True)
def test_a_restore_revives_no_link_or_account_and_holds_the_mail(root, tess, smtp, run):
    deputy = create_local_user("deputy", PASSWORD, is_administrator=True)
    link = invitations.invite(root, "rita", email="rita@example.edu")
    run("backup", "site.backup")
    standing.disable(root, tess)
    standing.set_administrator(root, deputy, False)
    assert "No mail is sent" in run("restore", "site.backup", "--replace")
    assert Client().get(link).status_code == 410
    assert not signs_in("tess", PASSWORD)
    assert list(User.objects.filter(is_staff=True)) == [root]
    call_command("resume", stdout=io.StringIO())
    assert delivered(smtp) == []
