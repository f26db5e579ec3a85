"""An open page, which posts what it has seen as htmx does."""

import json

from tests.support.clients.pages import HTMX, form_values, html, question_url


class Tab:
    def __init__(self, client, name, question, *rest, **query):
        self.client = client
        self.page = html(client.get(question_url(name, question, *rest), query, follow=True))
        self.seen = json.loads(self.page.body["hx-vals"])

    def post(self, url, **values):
        return self.client.post(url, self.seen | values, headers=HTMX)

    def submit(self, selector, **changes):
        form = self.page.select_one(selector)
        return self.post(form["hx-post"], **form_values(form) | changes)
