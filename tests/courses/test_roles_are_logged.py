from django.urls import reverse

from essaygrade.courses.api import set_role
from essaygrade.courses.models import LogEntry, Role, User
from tests.support.clients.pages import client_for, html, text_of


def test_each_change_of_a_graders_or_researchers_role_is_logged_once(teacher, instructor, course):
    bo = User.objects.create(username="bo", display_name="Bo Berg")
    for role in ("assistant", "assistant", "instructor", "none"):
        teacher.post(reverse("set-grader", args=[course.pk]), {"username": "bo", "role": role})
    set_role(course, bo, Role.STUDENT)
    admin = User.objects.create(username="admin", is_staff=True)
    for more in ({"give": "on"}, {"give": "on"}, {}):
        client_for(admin).post(
            reverse("set-site-role", args=[bo.pk]), {"role": "researcher"} | more
        )
    assert list(LogEntry.objects.order_by("pk").values_list("event", "actor")) == [
        *((one, instructor.pk) for one in ("made_assistant", "made_instructor", "grader_removed")),
        *((one, admin.pk) for one in ("researcher_appointed", "researcher_removed")),
    ]
    assert "Bo Berg" in text_of(html(teacher.get(reverse("course-log", args=[course.pk]))))
