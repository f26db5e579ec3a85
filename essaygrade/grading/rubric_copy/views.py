"""Choosing a rubric to copy, from another question or a file, and downloading one."""

from dataclasses import replace
from typing import Any

from django import forms
from django.contrib import messages
from django.core.paginator import Paginator
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.utils.text import slugify
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from django.views.decorators.http import require_GET, require_http_methods, require_POST
from django_htmx.http import HttpResponseClientRedirect

from essaygrade.answers.models import Question
from essaygrade.core.errors import Refused
from essaygrade.core.forms import TickedIdsField, posted
from essaygrade.core.wording import first_few
from essaygrade.courses import log
from essaygrade.courses.access import for_instructors
from essaygrade.courses.models import Event, Membership
from essaygrade.grading.criteria.editing import new_among
from essaygrade.grading.rubric_copy import copying as copies
from essaygrade.grading.rubric_copy.files import (
    MAX_BYTES,
    Rubric,
    name_key,
    read_rubric,
    rubric_of,
    write_rubric,
)
from essaygrade.grading.web.lookup import find_question, guarded, page_context

_SOURCES_SHOWN = 6


class CopyForm(forms.Form):
    rubric = forms.CharField(label=gettext_lazy("Rubric"))
    scale = forms.BooleanField(required=False)
    summing = forms.BooleanField(required=False)
    references = TickedIdsField(label=gettext_lazy("Reference answers"), required=False)


@for_instructors
@require_http_methods(["GET", "POST"])
def copy(request: HttpRequest, member: Membership, question_id: int) -> HttpResponse:
    question = find_question(member, question_id)
    if request.method == "POST":
        return _copy(request, member, question)
    context = page_context(member, question)
    sources = copies.sources_for(member.user, question)
    page = Paginator(sources, _SOURCES_SHOWN).get_page(request.GET.get("page"))
    chosen = next(iter(page), None)
    if "source" in request.GET:
        chosen = {str(one.pk): one for one in sources}.get(request.GET["source"])
        if chosen is None:
            raise Http404
    if chosen:
        context |= _preview(question, rubric_of(chosen))
    return render(
        request, "grading/rubric_copy/copy.html", context | {"page": page, "chosen": chosen}
    )


@for_instructors
@require_POST
def preview_file(request: HttpRequest, member: Membership, question_id: int) -> HttpResponse:
    question = find_question(member, question_id)
    context = page_context(member, question)
    file = request.FILES.get("file")
    try:
        if file is None:
            raise Refused(_("Choose a rubric file."))
        if (file.size or 0) > MAX_BYTES:
            raise Refused(
                _("A rubric file can be up to %(size)s kB.") % {"size": MAX_BYTES // 1000}
            )
        context |= _preview(question, read_rubric(file.read())) | {"file_name": file.name}
    except Refused as refusal:
        # In the preview's place, or the one before would pass for this file's.
        context["fault"] = str(refusal)
    return render(request, "grading/rubric_copy/_preview.html", context)


@for_instructors
@require_GET
def download(request: HttpRequest, member: Membership, question_id: int) -> HttpResponse:
    question = find_question(member, question_id)
    name = slugify(f"{question.assessment} {question.label}", allow_unicode=True)[:80]
    content = write_rubric(rubric_of(question))
    file = log.File(f"{name or 'question'}-rubric.json", content, "application/json")
    return log.download(
        file, Event.RUBRIC_EXPORTED, member.user, member.course, question=question_id
    )


def _preview(question: Question, rubric: Rubric) -> dict[str, Any]:
    copies.require_same_kind(question, rubric)
    taken, scaled = copies.taken_names(question), copies.scaled(rubric, question.max_points)
    new = copies.new_references(question, rubric)
    summings = {(one.floor, one.cap, one.starts_from_full) for one in (rubric, scaled)}
    rows = [
        (entry, there.points, name_key(entry.name) in taken)
        for entry, there in zip(rubric.entries, scaled.entries, strict=True)
    ]
    references = [(text, text not in new) for text in rubric.references]
    criteria = new_among(question, rubric.criteria)
    sums_otherwise = summings != {(question.floor, question.cap, question.starts_from_full)}
    return {
        "rubric": rubric,
        "scaled": scaled,
        # The form posts the rubric itself, so what is copied is what was shown.
        "document": write_rubric(rubric),
        "rows": rows,
        "references": references,
        "sums_otherwise": sums_otherwise,
        "criteria": criteria,
        "has_news": sums_otherwise
        or bool(criteria)
        or not all(row[-1] for row in (*rows, *references)),
        "has_rubric": bool(taken),
        "can_scale": rubric.max_points != question.max_points,
        "fits": copies.fits(rubric, question.max_points),
    }


def _copy(request: HttpRequest, member: Membership, question: Question) -> HttpResponse:
    form = posted(request, CopyForm)
    rubric, ticked = read_rubric(form["rubric"]), form["references"]
    references = [text for place, text in enumerate(rubric.references) if place in ticked]
    with guarded(request, question):
        kept = copies.copy_rubric(
            member.user,
            question,
            replace(rubric, references=references),
            scale=form["scale"],
            summing=form["summing"],
        )
    messages.success(request, _("Copied the rubric. Undo takes all of it back."))
    if kept:
        told = _("Already here, and kept unchanged: %(names)s.")
        messages.info(request, told % {"names": first_few(kept)})
    return HttpResponseClientRedirect(reverse("question", args=[member.course_id, question.pk]))
