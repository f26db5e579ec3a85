"""Confirming who on the roster each of a file's students is."""

from dataclasses import dataclass, replace

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from essaygrade.answers.api import students_of
from essaygrade.answers.models import Assessment
from essaygrade.core.errors import Refused
from essaygrade.core.wording import grouped
from essaygrade.courses import log
from essaygrade.courses.access import for_instructors
from essaygrade.courses.models import Membership, Person, Student
from essaygrade.courses.roster import learners
from essaygrade.grading.api import find_assessment
from essaygrade.grading.uploads.roster_matching import Proposal, confirm_matches, propose
from lti.lookup import find_link
from lti.roster.sync import sync_roster

# A page may post only so many fields.
_ROWS_PER_PAGE = 2000


@dataclass(frozen=True)
class _Row:
    student: Student
    value: str
    reason: str
    is_doubtful: bool


@for_instructors
def match(request: HttpRequest, member: Membership, assessment_id: int) -> HttpResponse:
    assessment, link = find_assessment(member, assessment_id), find_link(member)
    if request.method != "POST":
        sync_roster(link, retries=False)
    labels = _labels(list(learners(member.course)))
    students = students_of(assessment).prefetch_related("people")
    if assessment.is_pulled:
        # The LMS has said who the others are, and they may be anonymous.
        students = students.filter(people=None, submissions=None)
    page = Paginator(students.order_by("pk"), _ROWS_PER_PAGE).get_page(request.GET.get("page"))
    rows = _rows(assessment, list(page), labels)
    if request.method == "POST":
        rows = [
            replace(row, value=request.POST[name].strip())
            for row in rows
            if (name := f"student-{row.student.pk}") in request.POST
        ]
        try:
            choices = _choices(rows, labels)
            confirm_matches(assessment, choices)
        except Refused as refusal:
            messages.error(request, str(refusal))
        else:
            matched = sum(map(bool, choices.values()))
            messages.success(request, _summary(matched, len(choices) - matched))
            if page.has_next():
                return redirect(f"{request.path}?page={page.next_page_number()}")
            return redirect("course", member.course_id)
    log.names_listed(member, assessment=assessment_id)
    context = {"course": member.course, "assessment": assessment, "labels": labels.values()}
    return render(request, "lti/roster/match.html", context | {"rows": rows})


def _summary(matched: int, left: int) -> str:
    said = [
        ngettext("Matched %(count)s student.", "Matched %(count)s students.", matched)
        % {"count": grouped(matched)}
    ]
    if left:
        said.append(
            ngettext(
                "Nothing is released for the other %(count)s.",
                "Nothing is released for the other %(count)s.",
                left,
            )
            % {"count": left}
        )
    return " ".join(said)


def _labels(people: list[Person]) -> dict[Person, str]:
    """What the instructor picks or types; no two are the same."""
    labels: dict[Person, str] = {}
    taken = set()
    for person in people:
        label = " ".join(f"{person} ({person.email})".removesuffix(" ()").split())
        labels[person] = f"{label} #{person.pk}" if label.casefold() in taken else label
        taken.add(label.casefold())
    return labels


def _rows(assessment: Assessment, students: list[Student], labels: dict[Person, str]) -> list[_Row]:
    """Those that need a look come first."""
    taken = set(Person.objects.filter(students__in=students_of(assessment)))
    proposals = propose([one for one in students if not one.is_matched], list(labels))
    rows = []
    for student in students:
        matched = next(iter(student.people.all()), None)
        confirmed = Proposal(matched, _("Confirmed") if matched else _("Confirmed as nobody"))
        proposal = proposals.get(student, confirmed)
        if student in proposals and proposal.person in taken:
            proposal = Proposal(None, _("Looks like someone who already has an answer here"))
        value = labels.get(proposal.person, "") if proposal.person else ""
        rows.append(_Row(student, value, proposal.reason, proposal.is_doubtful or not value))
    return sorted(rows, key=lambda row: (row.student.is_matched, not row.is_doubtful))


def _choices(rows: list[_Row], labels: dict[Person, str]) -> dict[Student, list[Person]]:
    by_label = {label.casefold(): person for person, label in labels.items()}
    choices = {}
    for row in rows:
        named = [" ".join(part.split()).casefold() for part in row.value.split(";") if part.strip()]
        if not set(named) <= set(by_label):
            raise Refused(
                _("“%(value)s” is not on the roster. Choose from the list.") % {"value": row.value}
            )
        choices[row.student] = [by_label[label] for label in named]
    return choices
