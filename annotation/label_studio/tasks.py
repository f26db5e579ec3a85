"""Tasks and annotations, as Label Studio's API lists them and as its JSON export holds them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from annotation.models import Essay

CONTROL, TEXT = "moves", "essay"
MODEL_VERSION = "essaygrade"
NONE = "(none)"
"""A sentence's last label cannot be unticked, so annotators tick this instead."""

Json = dict[str, Any]
LabelPath = tuple[str, ...]


@dataclass(frozen=True)
class Region:
    id: str
    start: int | None
    end: int | None
    paths: tuple[LabelPath, ...]

    @classmethod
    def read_all(cls, result: Any) -> list["Region"]:
        """The regions in an annotation's result.

        The API stores anything, so nothing here is assumed.
        """
        regions = []
        for item in result if isinstance(result, list) else []:
            value = item.get("value") if isinstance(item, dict) else None
            if isinstance(value, dict):
                # A hand-drawn region's own copy of the text can be wrong; its offsets are not.
                start, end = (_whole(value.get(edge)) for edge in ("start", "end"))
                listed = (value.get(name) for name in ("taxonomy", "labels", "choices"))
                paths = [_path(one) for some in listed if some for one in _as_list(some)]
                regions.append(cls(str(item.get("id", "")), start, end, tuple(filter(None, paths))))
        return regions


@dataclass(frozen=True)
class Submission:
    id: int
    task_id: int
    user_id: int | None
    email: str
    regions: list[Region]
    is_skip: bool
    is_independent: bool
    seconds: float | None
    saved_at: str

    @classmethod
    def read(cls, given: Json, task_id: int) -> "Submission":
        author, editor = given.get("completed_by"), given.get("updated_by")
        user_id = _user_id(author)
        seconds = given.get("lead_time")
        return cls(
            id=_whole(given.get("id")) or 0,
            task_id=task_id,
            user_id=user_id,
            email=str(author.get("email") or "") if isinstance(author, dict) else "",
            regions=Region.read_all(given.get("result")),
            # A skip comes with the prefilled labels, which nobody chose.
            is_skip=bool(given.get("was_cancelled")),
            # Any user can open a colleague's annotation from the table, and edit or copy it.
            is_independent=_user_id(editor) in (None, user_id)
            and not given.get("parent_annotation"),
            seconds=seconds if isinstance(seconds, int | float) else None,
            saved_at=str(given.get("updated_at") or ""),
        )


@dataclass(frozen=True)
class Task:
    id: int
    data: Json
    submissions: list[Submission]
    prediction_id: int | None
    prefilled: list[Region]
    was_prelabelled: bool | None
    """None if it has predictions that are not given."""
    has_drafts: bool

    @classmethod
    def read(cls, given: Json) -> "Task":
        task_id, annotations = _whole(given.get("id")) or 0, _objects(given.get("annotations"))
        predictions = _objects(given.get("predictions"))
        ours = next((one for one in predictions if one.get("model_version") == MODEL_VERSION), {})
        # An export lists predictions by id, and has them whole only inside the annotations.
        shown = [ours, *(o for one in annotations for o in _objects([one.get("prediction")]))]
        results = [
            Region.read_all(one["result"]) for one in shown + predictions if one.get("result")
        ]
        is_hidden = not results and bool(given.get("predictions")) and not predictions
        return cls(
            id=task_id,
            data=given["data"],
            submissions=[Submission.read(one, task_id) for one in annotations],
            prediction_id=ours.get("id"),
            prefilled=results[0] if results else [],
            was_prelabelled=None if is_hidden else any(r.paths for some in results for r in some),
            has_drafts=bool(given.get("drafts")),
        )

    @property
    def code(self) -> str:
        return str(self.data.get("essay_id", ""))

    @property
    def spans(self) -> list[tuple[int, int]]:
        """The offsets of the regions that annotators are given."""
        edges = {(one.start or 0, one.end or 0) for one in self.prefilled}
        return sorted((start, end) for start, end in edges if start < end)

    @property
    def is_begun(self) -> bool:
        return self.has_drafts or any(not one.is_skip for one in self.submissions)


def region_id(position: int) -> str:
    return f"s{position}"


def new_task(essay: Essay, prompt: str) -> Json:
    return {
        "data": {"essay_id": essay.code, "text": essay.text, "prompt": prompt},
        "predictions": [{"model_version": MODEL_VERSION, "result": sentence_regions(essay)}],
    }


def sentence_regions(essay: Essay, labels: Sequence[Sequence[str]] = ()) -> list[Json]:
    """A region for each sentence. Offsets are code points, which is how the Text tag counts."""
    return [
        {
            "id": region_id(position),
            "from_name": CONTROL,
            "to_name": TEXT,
            "type": "taxonomy",
            "value": {
                "start": start,
                "end": end,
                "text": essay.text[start:end],
                "taxonomy": [[name] for name in labels[position]] if labels else [],
            },
        }
        for position, (start, end) in enumerate(essay.spans)
    ]


def _whole(value: Any) -> int | None:
    return value if type(value) is int and abs(value) < 2**62 else None


def _user_id(user: Any) -> int | None:
    return _whole(user.get("id") if isinstance(user, dict) else user)


def _as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _objects(listed: Any) -> list[Json]:
    return [one for one in _as_list(listed) if isinstance(one, dict)]


def _path(label: Any) -> LabelPath:
    return tuple(str(step) for step in _as_list(label) if str(step).strip())
