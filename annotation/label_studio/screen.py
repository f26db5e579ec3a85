"""A project's settings in Label Studio: the labelling screen and the guidelines."""

from collections.abc import Collection, Sequence
from xml.etree.ElementTree import Element, SubElement, tostring

from django.conf import settings
from django.template.loader import render_to_string
from django.utils.translation import gettext as _
from django.utils.translation import override

from annotation.label_studio.tasks import CONTROL, MODEL_VERSION, NONE, TEXT, Json
from annotation.models import Label, Project

_COLOURS = ("#1f6fc2", "#b85a00", "#1d7d45", "#8246c8", "#c2306e", "#0b7a80", "#856f00", "#c03a2b")
_LONGEST_TITLE = 50
_STYLE = """
.lsf-htx-richtext, .htx-richtext { font-size: 17px; line-height: 2; }
.htx-highlight { border-radius: 4px; }
#label-studio-dm .htx-highlight.__active { color: #fff !important; background: #24508f !important; }
"""


def marker(project: Project) -> str:
    return f"essaygrade-{project.key.hex}"


def is_ours(project: Project, remote: Json) -> bool:
    """Whether this project in Label Studio is the twin of ours.

    An id is not enough: a reinstalled server gives the same ids to other projects.
    """
    return marker(project) in f"{remote.get('description')} {remote.get('label_config')}"


def project_settings(project: Project, labels: Sequence[Label], invented: Collection[int]) -> Json:
    """The settings that the project should have in Label Studio.

    `invented` are the labels that Label Studio offers already, and would list twice.
    """
    with override(settings.LANGUAGE_CODE):
        context = {"project": project, "labels": labels, "none": NONE}
        return {
            "title": project.dataset.title[:_LONGEST_TITLE].ljust(3, "."),
            "description": _("Managed by essaygrade, which sets its labels and guidelines.")
            + f" ({marker(project)})",
            "label_config": _screen(project, [one for one in labels if one.pk not in invented]),
            "expert_instruction": render_to_string(
                "annotation/label_studio/guidelines.html", context
            ),
            "show_instruction": True,
            "maximum_annotations": project.annotators_per_essay,
            # The sentences are a prediction's regions, and vanish without either of these.
            "show_collab_predictions": True,
            "model_version": MODEL_VERSION,
        }


def _screen(project: Project, labels: Sequence[Label]) -> str:
    view = Element(
        "View", className=marker(project), style="display:flex; gap:24px; align-items:flex-start"
    )
    SubElement(view, "Style").text = _STYLE
    reading = SubElement(view, "View", style="flex:1; min-width:0")
    SubElement(reading, "Header", value="$prompt", size="5")
    SubElement(reading, "Text", name=TEXT, value="$text", showLabels="true")
    side = SubElement(view, "View", style="width:300px; position:sticky; top:0")
    taxonomy = SubElement(
        side,
        "Taxonomy",
        name=CONTROL,
        toName=TEXT,
        labeling="true",
        # Only the legacy control lets annotators add a label.
        legacy="true",
        placeholder=_("Labels for this sentence"),
    )
    SubElement(taxonomy, "Choice", value=NONE)
    for label in labels:
        colour = _COLOURS[label.pk % len(_COLOURS)]
        choice = SubElement(taxonomy, "Choice", value=label.name, color=colour)
        if label.description:
            choice.set("hint", label.description)
    return tostring(view, encoding="unicode")
