"""Calls to a Label Studio server. The SDK is imported on first use, since that takes seconds."""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import count
from typing import Any, TypeVar
from urllib.parse import urljoin

import httpx
from django.utils.translation import gettext as _
from pydantic import ValidationError

from annotation.label_studio import replies
from annotation.label_studio.replies import LabelStudioError, parse
from annotation.label_studio.tasks import CONTROL, MODEL_VERSION, Json, LabelPath, Task
from essaygrade.core import outbound
from essaygrade.core.shapes import first_path

T = TypeVar("T")

_PAGE = 100
_LISTINGS_TRIED = 3


class _Transport(httpx.BaseTransport):
    """Puts the SDK's requests under the site's rules for outbound requests."""

    def __init__(self, home: str, private_network: bool) -> None:
        self._home = home
        self._client = outbound.Client(private_network=private_network, retries=False)

    def handle_request(self, request: httpx.Request) -> httpx.Response:
        scheme, _space, token = request.headers.get("Authorization", "").partition(" ")
        reply = self._client.request(
            request.method,
            str(request.url),
            outbound.Credential(self._home, token, scheme=scheme),
            data=request.read(),
            headers={"Content-Type": "application/json", "Accept": "application/json"},
        )
        if request.url.path.endswith("/api/token/refresh/"):
            # The SDK reads this one by itself, and its errors would quote the reply.
            body = _decoded(self._home, reply.content)
            if reply.status == 200:
                parse(replies.AccessToken, body)
        return httpx.Response(reply.status, content=reply.content)


class Client:
    """One server's API. Use it inside `connected`, which puts failures into words."""

    def __init__(self, url: str, token: str, private_network: bool) -> None:
        from label_studio_sdk import LabelStudio

        self.url, self._private_network = url, private_network
        self._http = httpx.Client(transport=_Transport(url, private_network), trust_env=False)
        # The SDK tells a legacy token from a personal one, and exchanges the latter as it expires.
        self._sdk = LabelStudio(
            base_url=f"{url}/", api_key=token, httpx_client=self._http, max_retries=0
        )

    def account(self) -> str:
        return parse(replies.Account, self._json("GET", "api/current-user/whoami")).email

    def has_open_sign_up(self) -> bool:
        """Whether anyone can sign up.

        Its sign-in page links to signing up only if that needs no invitation.
        """
        stranger = outbound.Client(private_network=self._private_network, retries=False)
        page = stranger.request("GET", f"{self.url}/user/login/")
        if not page.is_ok:
            raise _refusal(self.url, page.status)
        return b"/user/signup" in page.content

    def emails(self) -> dict[int, str]:
        users = parse(list[replies.User], self._json("GET", "api/users/"))
        return {user.id: user.email for user in users if user.email}

    def invitation(self) -> str:
        invitation = parse(replies.Invitation, self._json("GET", "api/invite"))
        return urljoin(self.url, invitation.invite_url)

    def withdraw_invitation(self) -> None:
        """End the sign-up link. The server makes another, and those who have signed up stay."""
        parse(replies.Invitation, self._json("POST", "api/invite/reset-token"))

    def project(self, project_id: int) -> Json | None:
        found = self._json("GET", f"api/projects/{project_id}/", may_be_gone=True)
        return None if found is None else dict(parse(replies.Project, found))

    def projects(self) -> list[Json]:
        return [dict(one) for one in self._listed(replies.Project, "api/projects/")]

    def create_project(self, settings: Json) -> int:
        created = self._sdk.projects.create(**settings)
        return parse(replies.Identified, {"id": getattr(created, "id", None)}).id

    def update_project(self, project_id: int, settings: Json) -> None:
        self._sdk.projects.update(project_id, **settings)

    def delete_project(self, project_id: int) -> None:
        self.delete_snapshots(project_id)
        self._sdk.projects.delete(project_id)

    def delete_snapshots(self, project_id: int) -> None:
        listed = self._json("GET", f"api/projects/{project_id}/exports/")
        for snapshot in parse(list[replies.Identified], listed):
            self._sdk.projects.exports.delete(project_id, snapshot.id)

    def fingerprint(self, project_id: int) -> str:
        """A text that changes when a task or an annotation is added, edited or deleted."""
        newest = json.dumps({"ordering": ["-tasks:updated_at"]})
        page = self._tasks_page(project_id, page_size=1, query=newest, include="id,updated_at")
        return json.dumps(page, sort_keys=True)

    def tasks(self, project_id: int, on_page: Callable[[float], None]) -> list[Task]:
        """All of a project's tasks or an error, since one left out would pass for deleted.

        They are read as JSON, because the SDK's types drop the predictions' ids.
        """
        for _attempt in range(_LISTINGS_TRIED):
            found: dict[int, Task] = {}
            totals: list[int] = []
            while not totals or len(totals) * _PAGE < totals[-1]:
                given = self._tasks_page(
                    project_id, page=len(totals) + 1, page_size=_PAGE, fields="all"
                )
                page = None if given is None else parse(replies.TaskPage, given)
                totals.append(page.total if page else -1)
                found |= {one.id: Task.read(dict(one)) for one in page.tasks} if page else {}
                on_page(len(found) / max(totals[0], len(found), 1))
            if set(totals) == {len(found)}:
                return list(found.values())
        raise LabelStudioError(_("Label Studio's list of tasks kept changing while it was read."))

    def task(self, task_id: int) -> Task | None:
        query = {"resolve_uri": "false"}
        found = self._json("GET", f"api/tasks/{task_id}/", query, may_be_gone=True)
        return None if found is None else Task.read(dict(parse(replies.ListedTask, found)))

    def add_tasks(self, project_id: int, tasks: list[Json]) -> None:
        self._sdk.projects.import_tasks(project_id, request=tasks)

    def delete_task(self, task_id: int) -> None:
        self._json("DELETE", f"api/tasks/{task_id}/", may_be_gone=True)

    def prefill(self, task: Task, regions: list[Json]) -> None:
        if task.prediction_id:
            self._sdk.predictions.update(task.prediction_id, result=regions)
        else:
            self._sdk.predictions.create(task=task.id, result=regions, model_version=MODEL_VERSION)

    def invented_labels(self, project_id: int) -> dict[int, LabelPath]:
        """The labels that annotators added, oldest first.

        They are keyed by the id of their link to the project. The SDK has no call for these.
        """
        links = self._listed(
            replies.LabelLink, "api/label_links/", project=project_id, expand="label"
        )
        values = {one.id: one.label.value for one in links if one.from_name == CONTROL}
        return {
            link: tuple(map(str, value)) if isinstance(value, list) else (str(value),)
            for link, value in sorted(values.items())
        }

    def unlink_label(self, link_id: int) -> None:
        self._json("DELETE", f"api/label_links/{link_id}/", may_be_gone=True)

    def _tasks_page(self, project_id: int, **query: Any) -> object:
        # Resolving would rewrite an essay that begins like a storage address.
        query |= {"project": project_id, "resolve_uri": "false"}
        # A page past the end answers 404, as when tasks are deleted during a listing.
        return self._json("GET", "api/tasks/", query, may_be_gone=True)

    def _listed(self, shape: type[T], path: str, **query: Any) -> Iterator[T]:
        for number in count(1):
            page = parse(replies.Page, self._json("GET", path, query | {"page": number}))
            yield from (parse(shape, one) for one in page.results)
            if not page.next:
                return

    def _json(
        self, method: str, path: str, query: Json | None = None, *, may_be_gone: bool = False
    ) -> object:
        headers = self._sdk.get_auth_headers()
        reply = self._http.request(method, f"{self.url}/{path}", params=query, headers=headers)
        if reply.status_code == 204 or (may_be_gone and reply.status_code == 404):
            return None
        if not reply.is_success:
            raise _refusal(self.url, reply.status_code)
        return _decoded(self.url, reply.content)


@contextmanager
def connected(url: str, token: str, private_network: bool) -> Iterator[Client]:
    from label_studio_sdk.core.api_error import ApiError
    from label_studio_sdk.core.parse_error import ParsingError

    try:
        yield Client(url, token, private_network)
    except ApiError as error:
        # Not its body, which can quote an essay.
        raise _refusal(url, error.status_code) from None
    except ParsingError as error:
        path = first_path(error.cause) if isinstance(error.cause, ValidationError) else "?"
        raise replies.unexpected(path) from None


def _decoded(url: str, content: bytes) -> object:
    try:
        return json.loads(content)
    except (ValueError, RecursionError):
        raise _refusal(url, 404) from None


def _refusal(url: str, status: int | None) -> LabelStudioError:
    if status in (401, 403):
        message = _(
            "Label Studio at %(url)s refused the token. It may have expired or been revoked, or "
            "be a legacy token where those are switched off."
        )
    elif status == 404:
        message = _("%(url)s did not answer as Label Studio does. Check the address.")
    else:
        message = _("Label Studio at %(url)s refused a request, with status %(status)s.")
    return LabelStudioError(message % {"url": url, "status": status})
