"""Counting a page's database queries."""

from django.db import connection
from django.test.utils import CaptureQueriesContext


def queries_for(client, url, **query):
    """On a second visit, when the process has loaded the class."""
    client.get(url, query)
    with CaptureQueriesContext(connection) as captured:
        assert client.get(url, query).status_code == 200
    return len(captured)
