"""An instructor's invitations to a course."""

import re

import pytest
from django.test import Client
from django.urls import reverse

from essaygrade.accounts import invitations
from essaygrade.accounts.models import Link
from essaygrade.courses import notices
from essaygrade.courses.api import create_course, set_role
from essaygrade.courses.models import Course, Role, User
from tests.accounts.conftest import (
    NEW,
    PASSWORD,
    choose,
    delivered,
    link_in,
    press,
    shown_link,
    signs_in,
)
from tests.support.clients.pages import client_for, html, text_of


@pytest.fixture
def graders(course):
    return reverse("graders", args=[course.pk])


def test_an_invited_assistant_lands_in_the_course(teacher, course, graders):
    link = shown_link(press(teacher, graders, "#invite-assistant", name="Tia Väänänen"))
    assert "Tia Väänänen" in html(teacher.get(graders)).select_one("#invitations").text
    assert choose(link).request["PATH_INFO"] == reverse("course", args=[course.pk])
    member = course.memberships.get(role=Role.ASSISTANT)
    assert re.fullmatch(r"tia\.väänänen\.\d{4}", member.user.username)
    assert signs_in(member.user.username, NEW) and not member.user.is_staff
    assert not html(teacher.get(graders)).select("#invitations")
    logged = list(course.log.order_by("pk").values_list("event", flat=True))
    assert logged == ["invited", "invitation_accepted", "made_assistant"]


def test_an_existing_account_is_neither_revealed_nor_taken_over(teacher, graders, tess, smtp):
    seen = []
    for who in ("tess", "nobody"):
        reply = press(teacher, graders, "#invite-assistant", name=who, email=f"{who}@example.edu")
        (message,) = delivered(smtp)
        assert "/link/" not in reply.text and "Biology" in message.get_content()
        page = html(Client().get(link := link_in(message)))
        told = html(reply).select_one(".notice").text, page.select_one("#username")["value"][:-4]
        seen.append(" ".join([*told, text_of(page.main)]).replace(who, "someone"))
        choose(link)
    assert seen[0] == seen[1]
    assert signs_in("tess", PASSWORD) and not tess.memberships.exists()


def test_someone_with_an_account_joins_with_it(teacher, instructor, course, tess):
    link = invitations.invite_assistant(instructor, course, "Tess")
    assert "in this course already" in teacher.post(link, {"join": "on"}).text
    assert course.memberships.get().role == Role.INSTRUCTOR
    from_lms = client_for(User.objects.create(username="lti:1", is_local=False))
    assert from_lms.post(link, {"join": "on"}).status_code == 422
    press(client_for(tess), link, "#join")
    assert tess.memberships.get().role == Role.ASSISTANT
    assert choose(link).status_code == 410


def test_an_administrators_link_gives_no_role_to_whoever_is_signed_in(root, tess):
    link = invitations.invite(root, "deputy", is_administrator=True)
    assert client_for(tess).post(link, {"join": "on"}).status_code == 422
    assert list(User.objects.filter(is_staff=True)) == [root]


def test_only_the_courses_own_invitations_are_withdrawn(teacher, instructor, course, graders, tess):
    other = create_course("History", tess)
    links = [
        invitations.invite_assistant(*one, "Tia") for one in ((instructor, course), (tess, other))
    ]
    for pk in Link.objects.values_list("pk", flat=True):
        teacher.post(reverse("withdraw-assistant", args=[course.pk]), {"invitation": pk})
    assert [Client().get(one).status_code for one in links] == [410, 200]
    set_role(other, tess, Role.ASSISTANT)
    assert choose(links[1]).status_code == 410


def test_a_course_from_an_lms_takes_no_invitation(teacher, course, graders, monkeypatch):
    monkeypatch.setattr(Course, "is_managed_elsewhere", True)
    assert not html(teacher.get(graders)).select("#invite-assistant")
    url = reverse("invite-assistant", args=[course.pk])
    assert "come from the LMS" in teacher.post(url, {"name": "Tia"}, follow=True).text
    assert not Link.objects.exists()


def test_a_slip_loses_nothing_and_invitations_are_limited(teacher, graders, smtp, monkeypatch):
    page = html(press(teacher, graders, "#invite-assistant", name="Tia", email="tia@"))
    assert page.select_one("details[open] .field-error")
    assert page.select_one("[name=name]")["value"] == "Tia"
    monkeypatch.setattr(notices, "INVITATIONS_A_DAY", 2)
    for _ in range(3):
        reply = press(teacher, graders, "#invite-assistant", name="Tia", email="tia@example.edu")
    assert "2 invitations a day" in reply.text
    assert [Client().get(link_in(one)).status_code for one in delivered(smtp)] == [410, 200]
