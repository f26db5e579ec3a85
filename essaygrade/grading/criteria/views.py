"""The criteria's page, and rating an essay from the reader."""

from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext as _
from django.utils.translation import ngettext
from django.views.decorators.http import require_http_methods, require_POST
from django_htmx.http import HttpResponseClientRedirect, trigger_client_event

from essaygrade.answers.models import Question
from essaygrade.core.wording import grouped
from essaygrade.courses.access import for_graders, for_instructors
from essaygrade.courses.models import Membership
from essaygrade.grading.criteria import rating
from essaygrade.grading.criteria.editing import save_criteria
from essaygrade.grading.criteria.forms import posted_changes, posted_choice
from essaygrade.grading.criteria.pulled import unused_rubric, use_pulled_rubric
from essaygrade.grading.criteria.records import read_criteria
from essaygrade.grading.decisions.marks import marked_ids
from essaygrade.grading.decisions.ratings import Ratings, essays_lacking_levels
from essaygrade.grading.decisions.rubric import live_arguments, live_criteria
from essaygrade.grading.decisions.totals import ZERO, argument_sum
from essaygrade.grading.models.worth import hundredths
from essaygrade.grading.web.lookup import find_answer, find_question, guarded, page_context


@for_instructors
@require_http_methods(["GET", "POST"])
def criteria(request: HttpRequest, member: Membership, question_id: int) -> HttpResponse:
    question = _find_essay_question(member, question_id)
    if request.method == "POST":
        return _save(request, member, question)
    context = page_context(member, question)
    live, pulled = list(live_criteria(question)), unused_rubric(question)
    context |= {
        "criteria": live,
        "criteria_most": hundredths(sum((one.best for one in live), ZERO)),
        "arguments_most": argument_sum(live_arguments(question).filter(points__gt=0)),
        "is_from_lms": any(one.lms_key for one in live),
        "pulled": pulled,
        "pulled_criteria": read_criteria(pulled.criteria) if pulled else [],
        "lacking": essays_lacking_levels(question),
    }
    return render(request, "grading/criteria/criteria.html", context)


@for_graders
@require_POST
def rate(
    request: HttpRequest, member: Membership, question_id: int, answer_id: int
) -> HttpResponse:
    question = _find_essay_question(member, question_id)
    answer = find_answer(question, answer_id)
    criterion_id, choice = posted_choice(request)
    with guarded(request, question):
        rating.rate(member.user, question, answer_id, criterion_id, **choice)
    context = page_context(member, question)
    standing = Ratings(question, [answer_id]).of(answer_id)
    context |= {
        "answer": answer,
        "lacking": sum(one.points is None for one in standing),
        # Only what was pressed is replaced, or a click on its way to another control would be lost.
        "pressed": [
            one for one in standing if one.criterion.pk == criterion_id and "level_id" in choice
        ],
    }
    return trigger_client_event(render(request, "grading/criteria/_rated.html", context), "rated")


def _find_essay_question(member: Membership, question_id: int) -> Question:
    question = find_question(member, question_id)
    if not question.is_essay:
        raise Http404
    return question


def _save(request: HttpRequest, member: Membership, question: Question) -> HttpResponse:
    marked = marked_ids(question)
    with guarded(request, question):
        if "use_pulled" in request.POST:
            use_pulled_rubric(member.user, question)
        else:
            save_criteria(member.user, question, posted_changes(request.POST))
    messages.success(request, _("Saved the criteria."))
    if count := len(marked - marked_ids(question)):
        told = ngettext(
            "%(count)s marked essay is now ungraded until it is rated on every criterion. Undo "
            "takes this back.",
            "%(count)s marked essays are now ungraded until they are rated on every criterion. "
            "Undo takes this back.",
            count,
        )
        messages.warning(request, told % {"count": grouped(count)})
    # A refresh would keep the page scrolled past these messages.
    return HttpResponseClientRedirect(request.path)
