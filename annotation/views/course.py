"""A course's Research use page: what is shared, and who stays out of it."""

from collections import Counter

from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import Min
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from annotation import forms
from annotation.gold.versions import versions_holding
from annotation.masking import split_at_masks
from annotation.masking.masked_names import masker_for
from annotation.models import DatasetKind, Share, Version
from annotation.researchers import name_researchers, site_researchers, visible_datasets
from annotation.sharing.identities import (
    Identity,
    excluded_students,
    one_of_each,
    students_of,
    work_of,
)
from annotation.sharing.permission import (
    allow_research,
    held_back,
    includable_answers,
    newest_answer,
    renew_consent,
)
from annotation.withdrawal import students as withdrawal
from annotation.withdrawal.remasking import mask_also
from annotation.workflow.rubric_from_gold import add_arguments_from_gold
from essaygrade.answers.models import Question
from essaygrade.core.forms import posted
from essaygrade.courses import log
from essaygrade.courses.access import for_instructors
from essaygrade.courses.models import Course, Event, Membership
from essaygrade.courses.repeats import once
from essaygrade.grading.api import find_question

_ANSWERS_PER_PAGE = 30


@for_instructors
def research_use(request: HttpRequest, member: Membership) -> HttpResponse:
    course = member.course
    questions = Question.objects.filter(assessment__course=course).order_by("assessment", "pk")
    log.names_listed(member)
    excluded = set(excluded_students(course))
    # "17" needs its assessment beside it to mean anyone.
    students = students_of(course).annotate(assessment=Min("answers__question__assessment__title"))
    gold = visible_datasets(member.user).filter(kind=DatasetKind.ARGUMENTS)
    shares = Share.objects.filter(question__in=questions)
    context = {
        "course": course,
        "questions": questions.select_related("assessment", "share__dataset"),
        "researchers": site_researchers(),
        "holding_back": {one.question_id for one in shares if held_back(one)},
        "form": forms.TermsForm(),
        "exclusions": course.exclusions.all(),
        "students": one_of_each(one for one in students if one not in excluded),
        "erasing": withdrawal.awaiting_erasure(Course.objects.filter(pk=course.pk)),
        "essay_questions": [one for one in questions if one.is_essay],
        "versions": Version.objects.filter(dataset__in=gold, retired_at=None).order_by("-pk"),
    }
    return render(request, "annotation/sharing/course.html", context)


@for_instructors
@require_POST
def allow(request: HttpRequest, member: Membership) -> HttpResponse:
    form = posted(request, forms.AllowForm)
    for question in [find_question(member, pk) for pk in form["questions"]]:
        terms = (form[name] for name in ("consent", "researchers", "licence", "credit"))
        allow_research(member.user, question, *terms)
    messages.success(request, _("Research use is allowed. Nothing has been sent or frozen yet."))
    return redirect("research-use", member.course_id)


@for_instructors
def terms(request: HttpRequest, member: Membership, question_id: int) -> HttpResponse:
    """Who may see a shared question, and on what consent."""
    share = get_object_or_404(Share, question=find_question(member, question_id))
    if request.method == "POST":
        if "renew" in request.POST:
            form = posted(request, forms.ConsentForm)

            def renew() -> str:
                renew_consent(member.user, share, form["consent"], form["last_answer"] or 0)
                return request.path

            once(request, renew)
        else:
            named = posted(request, forms.ResearchersForm)["researchers"]
            name_researchers(member.user, share.dataset, named)
        messages.success(request, _("Saved."))
        return redirect(request.path)
    context = {
        "course": member.course,
        "share": share,
        "researchers": site_researchers(),
        "named": share.dataset.researchers.all(),
        "last_answer": newest_answer(share.question),
        "held_back": len(held_back(share)),
    }
    return render(request, "annotation/sharing/terms.html", context)


@for_instructors
def preview(request: HttpRequest, member: Membership, question_id: int) -> HttpResponse:
    """The answers as they would leave, and a way to mask what the roster does not know."""
    question, course = find_question(member, question_id), member.course
    if request.method == "POST":
        mask_also(course, posted(request, forms.NamesForm)["names"])
        return redirect(request.get_full_path())
    answers = includable_answers(question)
    masker = masker_for(question)
    # What was found can be a student's name.
    log.names_listed(member)
    page = Paginator(answers, _ANSWERS_PER_PAGE).get_page(request.GET.get("page"))
    context = {
        "course": course,
        "question": question,
        "page": page,
        "texts": [split_at_masks(masker.mask(answer.text)) for answer in page],
        "found": Counter(one for answer in answers for one in masker.detected(answer.text)).items(),
    }
    return render(request, "annotation/sharing/preview.html", context)


@for_instructors
@require_POST
def unmask(request: HttpRequest, member: Membership, name_id: int) -> HttpResponse:
    get_object_or_404(member.course.masked_names, pk=name_id).delete()
    messages.success(request, _("New copies will keep that name. Earlier ones stay masked."))
    return redirect("research-use", member.course_id)


@for_instructors
def end(request: HttpRequest, member: Membership, question_id: int) -> HttpResponse:
    share = get_object_or_404(Share, question=find_question(member, question_id))
    if request.method == "POST":
        withdrawal.end_research(share)
        log.record(Event.RESEARCH_ENDED, member.user, member.course, question=question_id)
        messages.success(request, _("Research use of the question has ended."))
        return redirect("research-use", member.course_id)
    codes = set(share.question.answers.values_list("pseudonym__code", flat=True)) - {None}
    context = {"course": member.course, "share": share, "copies": len(codes)}
    context["versions"] = [str(one) for one in versions_holding(codes)]
    return render(request, "annotation/withdrawal/end.html", context)


@for_instructors
@require_POST
def exclude(request: HttpRequest, member: Membership) -> HttpResponse:
    """Keep students out of research. If that would erase anything, it says what and asks first."""
    form = posted(request, forms.StudentsForm)
    course = member.course
    students = [get_object_or_404(students_of(course), pk=pk) for pk in form["students"]]
    copies = withdrawal.copies_of(work_of(course, map(Identity.of, students)))
    if copies and not form["confirmed"]:
        log.names_listed(member)
        context = {
            "course": course,
            "students": students,
            "copies": copies.select_related("answer__student", "answer__question__assessment"),
            "versions": [str(one) for one in versions_holding({one.code for one in copies})],
        }
        return render(request, "annotation/withdrawal/withdraw.html", context)
    withdrawal.exclude_students(member.user, course, students)
    messages.success(request, _("Their work is kept out of research."))
    return redirect("research-use", course.pk)


@for_instructors
@require_POST
def include(request: HttpRequest, member: Membership, exclusion_id: int) -> HttpResponse:
    withdrawal.include_again(get_object_or_404(member.course.exclusions, pk=exclusion_id))
    return redirect("research-use", member.course_id)


@for_instructors
@require_POST
def seed(request: HttpRequest, member: Membership) -> HttpResponse:
    form = posted(request, forms.SeedForm)
    question = find_question(member, form["question"])
    pk, _colon, cohort = form["source"].partition(":")
    version = get_object_or_404(Version, pk=pk, dataset__in=visible_datasets(member.user))
    added = add_arguments_from_gold(member.user, question, version, cohort)
    message = _("Arguments added: %(count)s. They are worth nothing until you give them points.")
    messages.success(request, message % {"count": added})
    return redirect("question", member.course_id, question.pk)
