"""The pages that start an assessment from an earlier one, before or after its answers have come."""

from collections.abc import Sequence
from dataclasses import dataclass

from django import forms
from django.contrib import messages
from django.db.models import QuerySet
from django.http import Http404, HttpRequest, HttpResponse, QueryDict
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy, ngettext
from django.views.decorators.http import require_http_methods

from essaygrade.answers.api import lock_assessment
from essaygrade.answers.models import Assessment, Question
from essaygrade.core.errors import Refused
from essaygrade.core.forms import IdField, posted
from essaygrade.courses.access import for_instructors
from essaygrade.courses.models import Membership
from essaygrade.courses.repeats import once
from essaygrade.grading.learning.precedents import precedent_of
from essaygrade.grading.next_year.matching import likeliest, proposed, taught_by
from essaygrade.grading.next_year.offers import Pair
from essaygrade.grading.next_year.starting import give_up_examples, prepare_assessment, take
from essaygrade.grading.web.lookup import find_assessment


class NewForm(forms.Form):
    earlier = IdField(label=gettext_lazy("Earlier assessment"))
    title = forms.CharField(label=gettext_lazy("Title"), required=False, max_length=240)


@dataclass(frozen=True)
class _Row:
    question: Question
    pair: Pair | None
    ticked: list[str]
    is_as_shown: bool
    in_use: Question | None
    """The question whose answers are its examples now."""

    @property
    def gives_up_examples(self) -> bool:
        """Whether it is now matched with no question of the assessment that gives them."""
        return self.in_use is not None and self.pair is None


@for_instructors
@require_http_methods(["GET", "POST"])
def start_new(request: HttpRequest, member: Membership) -> HttpResponse:
    sources = taught_by(member.user)
    if request.method != "POST":
        here = member.course.assessments.exclude(questions=None).reverse()
        context = {"course": member.course, "sources": sources, "assessments": here}
        return render(request, "grading/next_year/new.html", context)
    form = posted(request, NewForm)

    def create() -> str:
        if (earlier := sources.filter(pk=form["earlier"]).first()) is None:
            raise Refused(_("That assessment has been deleted, or you no longer teach its course."))
        title = " ".join(form["title"].split()) or earlier.title
        made = prepare_assessment(member.user, member.course, earlier, title)
        told = _("“%(title)s” is ready for its answers. Upload or pull them into it.")
        messages.success(request, told % {"title": made.title})
        return reverse("course", args=[member.course_id])

    return redirect(once(request, create))


@for_instructors
@require_http_methods(["GET", "POST"])
def start_from(request: HttpRequest, member: Membership, assessment_id: int) -> HttpResponse:
    assessment = find_assessment(member, assessment_id)
    sources = taught_by(member.user).exclude(pk=assessment.pk)
    earlier = _chosen(request.POST.get("earlier", request.GET.get("earlier")), assessment, sources)
    refusal = ""
    if earlier and request.POST.get("action") == "start":
        try:
            return redirect(once(request, lambda: _start(request, member, assessment, earlier)))
        except Refused as refused:
            refusal = str(refused)
    choices = list(earlier.questions.all()) if earlier else []
    context = {
        "course": member.course,
        "assessment": assessment,
        "sources": sources,
        "earlier": earlier,
        "choices": choices,
        "rows": _rows(assessment, choices, request.POST) if earlier else [],
        "refusal": refusal,
    }
    return render(request, "grading/next_year/start.html", context)


def _chosen(
    wanted: str | None, assessment: Assessment, sources: QuerySet[Assessment]
) -> Assessment | None:
    by_id = {str(one.pk): one for one in sources}
    if wanted and wanted not in by_id:
        raise Http404
    if wanted is not None:
        return by_id.get(wanted)
    questions = list(assessment.questions.all())
    in_use = (one.earlier.assessment_id for q in questions if (one := precedent_of(q)))
    return by_id.get(str(next(in_use, ""))) or likeliest(questions, sources)


def _rows(assessment: Assessment, choices: Sequence[Question], form: QueryDict) -> list[_Row]:
    """The matching as it was posted, and else as it stands or is proposed."""
    questions, by_id = list(assessment.questions.all()), {str(one.pk): one for one in choices}
    # Choices among another assessment's questions say nothing about this one's.
    is_posted = bool(choices) and form.get("shown") == str(choices[0].assessment_id)
    proposal, rows = proposed(questions, choices), []
    for question in questions:
        precedent = precedent_of(question)
        in_use = by_id.get(str(precedent.earlier_id)) if precedent else None
        source = in_use or proposal.get(question.pk)
        if is_posted and f"from-{question.pk}" in form:
            source = by_id.get(form.get(f"from-{question.pk}", ""))
        pair = Pair(question, source) if source else None
        shown = form.get(f"shown-{question.pk}") if is_posted else None
        is_as_shown = shown == (pair.fingerprint if pair else "")
        ticked = [one.name for one in pair.offers if one.is_safe] if pair else []
        ticked = form.getlist(f"take-{question.pk}") if is_as_shown else ticked
        rows.append(_Row(question, pair, ticked, is_as_shown, in_use))
    return rows


def _start(
    request: HttpRequest, member: Membership, assessment: Assessment, earlier: Assessment
) -> str:
    lock_assessment(assessment)
    rows = _rows(assessment, list(earlier.questions.all()), request.POST)
    if not all(row.is_as_shown for row in rows):
        raise Refused(_("Something has changed since this was shown. Check it, and press again."))
    count = 0
    for row in rows:
        try:
            count += bool(row.pair and take(member.user, row.pair, row.ticked))
        except Refused as refusal:
            raise Refused(f"{row.question.label}: {refusal}") from None
        if row.gives_up_examples:
            give_up_examples(row.question)
    told = ngettext(
        "Set up %(count)s question from “%(title)s”. No answer was given a mark.",
        "Set up %(count)s questions from “%(title)s”. No answer was given a mark.",
        count,
    )
    told = told if count else _("Nothing is taken from “%(title)s”.")
    messages.success(request, told % {"count": count, "title": earlier.title})
    return reverse("course", args=[member.course_id])
