"""A short-answer question's rubric items and reference answers."""

from collections import Counter
from typing import Any

from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_GET, require_http_methods, require_POST
from django_htmx.http import HttpResponseClientRedirect, HttpResponseClientRefresh

from essaygrade.answers.models import Question
from essaygrade.core.forms import asked, posted
from essaygrade.courses.access import for_graders, for_instructors
from essaygrade.courses.models import Membership
from essaygrade.grading.decisions.marks import marks_in_scope
from essaygrade.grading.decisions.questions import add_reference, change_options, remove_reference
from essaygrade.grading.decisions.rubric import live_items, require_short_enough
from essaygrade.grading.short_answers.forms import (
    ChosenItemForm,
    ChosenReferenceForm,
    ItemForm,
    ReferenceForm,
    SplitForm,
)
from essaygrade.grading.short_answers.rubric_items import (
    create_item,
    create_split_items,
    delete_item,
    proposed_items,
    update_item,
)
from essaygrade.grading.web.lookup import find_answer, find_short, guarded, page_context

_SPARE_ROWS = 2


@for_graders
@require_GET
def rubric(request: HttpRequest, member: Membership, question_id: int) -> HttpResponse:
    return render(
        request,
        "grading/short_answers/rubric.html",
        _context(member, find_short(member, question_id)),
    )


@for_graders
@require_POST
def add_item(request: HttpRequest, member: Membership, question_id: int) -> HttpResponse:
    question, form = find_short(member, question_id), posted(request, ItemForm)
    with guarded(request, question):
        create_item(member.user, question, **form)
    context = _context(member, question) | {"in_panel": "in_panel" in request.POST}
    return render(request, "grading/short_answers/_item_added.html", context)


@for_graders
@require_POST
def change_item(request: HttpRequest, member: Membership, question_id: int) -> HttpResponse:
    question, chosen = find_short(member, question_id), posted(request, ChosenItemForm)
    item = get_object_or_404(question.rubric_items, pk=chosen["item"])
    with guarded(request, question):
        if chosen["delete"]:
            delete_item(member.user, item)
            return HttpResponseClientRefresh()
        update_item(member.user, item, **posted(request, ItemForm))
    context = page_context(member, question) | {"item": item}
    return render(request, "grading/short_answers/_item_saved.html", context)


@for_instructors
@require_POST
def scoring(request: HttpRequest, member: Membership, question_id: int) -> HttpResponse:
    question = find_short(member, question_id)
    with guarded(request, question):
        change_options(member.user, question, starts_from_full="starts_from_full" in request.POST)
    return HttpResponseClientRefresh()


@for_instructors
@require_POST
def references(request: HttpRequest, member: Membership, question_id: int) -> HttpResponse:
    question, form = find_short(member, question_id), posted(request, ReferenceForm)
    text = form["text"]
    if form["answers"]:
        text = find_answer(question, form["answers"][0]).text
    with guarded(request, question):
        if form["remove"]:
            # Forms change line ends and outer spaces, which a stored reference may have kept.
            same = (one for one in question.references if one.split() == text.split())
            remove_reference(member.user, question, next(same, text))
            told = _("Removed the reference answer. No mark has changed.")
        else:
            require_short_enough(text)
            add_reference(member.user, question, text)
            told = _("Added the reference answer. No mark has changed.")
    messages.success(request, told)
    return HttpResponseClientRefresh()


@for_instructors
@require_http_methods(["GET", "POST"])
def split(request: HttpRequest, member: Membership, question_id: int) -> HttpResponse:
    question = find_short(member, question_id)
    if request.method == "POST":
        with guarded(request, question):
            create_split_items(member.user, question, posted(request, SplitForm)["points"])
        messages.success(request, _("Added the rubric items. No mark has changed."))
        return HttpResponseClientRedirect(reverse("rubric", args=[member.course_id, question_id]))
    place = asked(request, ChosenReferenceForm)["reference"] or 0
    if place >= len(question.references):
        raise Http404
    reference = question.references[place]
    rows = [*proposed_items(question, reference), *[("", "")] * _SPARE_ROWS]
    context = page_context(member, question) | {"reference": reference, "rows": rows}
    return render(request, "grading/short_answers/split_reference.html", context)


def _context(member: Membership, question: Question) -> dict[str, Any]:
    context, items = page_context(member, question), list(live_items(question))
    marks = marks_in_scope(question).order_by()
    uses = Counter(pk for used in marks.values_list("items", flat=True) for pk in used)
    return context | {"items": items, "uses": [(item, uses[item.pk]) for item in items]}
