"""Every state of the pages about accounts, for the checks of escaping, translation and access."""

from django.urls import reverse

from tests.accounts.conftest import PASSWORD, delivered, link_in, press, shown_link


def every_page(admin, stranger, root, tess, course, smtp, invited):
    """`root` teaches the course, and `invited` is a name to type. Returns replies by name."""
    graders, account = reverse("graders", args=[course.pk]), reverse("account", args=[tess.pk])
    form = {"name": invited, "username": "rita", "is_researcher": "on"}
    pages = {"made": press(admin, "/accounts/invite", "main form", **form)}
    pages["made-assistant"] = press(admin, graders, "#invite-assistant", name=invited)
    pages["made-reset"] = press(admin, account, "#reset")
    for made in list(pages):
        pages[f"open-{made}"] = stranger.get(shown_link(pages[made]))
    pages["member"] = admin.get(shown_link(pages["made-assistant"]))
    pages["taken"] = press(admin, "/accounts/invite", "main form", **form)
    pages["slip"] = press(admin, graders, "#invite-assistant", name=invited, email="x")
    pages["address"] = press(admin, "/password", "#email", email="root@example.edu", password="x")
    press(admin, "/password", "#email", email="root@example.edu", password=PASSWORD)
    pages["confirm"] = admin.get(link_in(delivered(smtp)[-1]))
    urls = {"list": "/accounts/", "account": account, "own": "/password", "status": "/status"}
    urls |= {"graders": graders, "self": reverse("account", args=[root.pk]), "log": "/privacy/log"}
    pages |= {name: admin.get(url) for name, url in urls.items()}
    pages["disabled"] = press(admin, account, "#disable")
    pages |= {url: stranger.get(f"/{url}") for url in ("link/wrong", "forgot-password")}
    for _ in range(6):
        pages["limited"] = stranger.post("/forgot-password", {"username": "x"}, follow=True)
    return pages
