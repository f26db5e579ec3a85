"""Making the masked copies that are annotated, and asking for them to be sent."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass

from django.db import transaction
from django.utils.translation import gettext as _

from annotation.gold.drafts import Source
from annotation.gold.versions import cohort_named
from annotation.label_studio.connection import require_server
from annotation.labels.codebook import Codebook, create_label
from annotation.masking import plain_lines
from annotation.masking.masked_names import Roster, masker_for
from annotation.models import Dataset, Essay, Project, Share, Version
from annotation.projects import live_project, lock_project, request_sync
from annotation.sharing.permission import (
    copied_ids,
    hold_withdrawals,
    lock_course,
    pseudonyms,
    shared_answers,
)
from essaygrade.core.errors import Refused
from essaygrade.core.wording import clean_label
from essaygrade.jobs.models import Job
from ml import split_sentences
from ml.text.languages import detect_language

MAX_ANNOTATORS = 10


@dataclass(frozen=True)
class Options:
    annotators_per_essay: int = 2
    is_assisted: bool = False
    guidelines: str = ""
    is_paused: bool = False

    @classmethod
    def of(cls, project: Project) -> "Options":
        return cls(**{name: getattr(project, name) for name in asdict(cls())})


@dataclass(frozen=True)
class _Copies:
    prompt: str
    by_answer: dict[int, Essay]
    roster_digest: str


def masked_question(dataset: Dataset) -> str:
    """The shared question as annotators will see it, or "" if none is shared."""
    share = dataset.shares.first()
    return masker_for(share.question).mask(str(share.question)) if share else ""


def begin_codebook(dataset: Dataset, name: str, description: str) -> None:
    """Add the first label, in a project that has no essays until they are sent."""
    prompt = masked_question(dataset)
    with transaction.atomic():
        lock_course(dataset.course_id)
        if not (dataset.has_arguments and dataset.shares.exists()):
            raise Refused(_("Research use of these essays has ended."))
        project = live_project(dataset) or _new_project(dataset, prompt=prompt)
        create_label(project, name, description)


def send_for_annotation(dataset: Dataset, options: Options | None = None) -> Job:
    """Create the project if need be, and send what Label Studio lacks."""
    require_server()
    share = dataset.shares.first() if dataset.has_arguments else None
    # Before the lock, since a large class takes seconds.
    copies = _masked_copies(share) if share else None
    with transaction.atomic():
        lock_course(dataset.course_id)
        project = live_project(dataset)
        if share and copies and dataset.shares.exists():
            project = project or _new_project(dataset, masked_for=copies.roster_digest)
            if project.is_draft:
                # The question may have been corrected since the codebook was begun.
                project.prompt, project.masked_for = copies.prompt, copies.roster_digest
                project.save(update_fields=["prompt", "masked_for"])
            _add_copies(project, share, copies)
        if project is None:
            raise Refused(_("Only essays that an instructor has shared for research can be sent."))
        if not project.essays.exists():
            raise Refused(_("There is no essay to send: all are blank or excluded."))
        if options:
            change_options(project, options)
        job = request_sync(project, send=True)
    assert job
    return job


@transaction.atomic
def send_cohort(version: Version, name: str, options: Options, *, with_labels: bool) -> Project:
    """Annotate a frozen cohort anew, in its own sentences. No sentence brings its labels along."""
    if version.dataset.course_id:
        raise Refused(_("A course's essays are annotated in their own project."))
    hold_withdrawals()
    version.refresh_from_db(fields=["retired_at", "successor"])
    cohort = cohort_named(version, name)
    dataset = Dataset.objects.create(
        kind=version.dataset.kind,
        title=f"{version.title}: {name}"[-200:],
        licence=version.licence,
        credit=version.credit,
        is_open=version.dataset.is_open,
    )
    dataset.researchers.set(version.dataset.researchers.all())
    project = Project.objects.create(
        dataset=dataset, cohort=name, prompt=cohort.prompt, source=Source.COHORT
    )
    Essay.objects.bulk_create(
        _joined(project, code, sentences)
        for code, sentences in zip(cohort.essay_ids, cohort.essays, strict=True)
    )
    codebook = Codebook(project)
    for label in cohort.label_names if with_labels else []:
        if not codebook.knows(clean_label(label)):
            codebook.add(clean_label(label), clean_label(cohort.descriptions.get(label, "")))
    send_for_annotation(dataset, options)
    return project


@transaction.atomic
def change_options(project: Project, options: Options) -> None:
    if not 1 <= options.annotators_per_essay <= MAX_ANNOTATORS:
        raise Refused(_("An essay can have from 1 to 10 annotators."))
    Project.objects.filter(pk=project.pk).update(**asdict(options))
    lock_project(project)
    request_sync(project)


def _new_project(dataset: Dataset, **more: str) -> Project:
    cohort = f"essays-{dataset.pk}"
    return Project.objects.create(dataset=dataset, cohort=cohort, source=Source.COURSE, **more)


def _masked_copies(share: Share) -> _Copies:
    answers = shared_answers(share)
    language = detect_language(answer.text for answer in answers)
    roster = Roster.of(share.question.assessment.course)
    masker = masker_for(share.question)
    copied = copied_ids(share)
    essays = {}
    for answer in answers:
        if answer.pk not in copied:
            sentences = split_sentences(answer.text, language)
            text, spans = masker.mask_essay(answer.text, sentences)
            essays[answer.pk] = Essay(text=text, spans=spans, answer_spans=sentences)
    return _Copies(masker.mask(str(share.question)), essays, roster.digest)


def _add_copies(project: Project, share: Share, copies: _Copies) -> None:
    answers = pseudonyms(one for one in shared_answers(share) if one.pk in copies.by_answer)
    first_codes = dict(project.essays.values_list("code", "first_code"))
    authors = share.question.answers.values_list("student", "pseudonym__code")
    earlier = {student: first_codes[code] for student, code in authors if code in first_codes}
    essays = []
    for code, answer in answers.items():
        if code not in first_codes:
            essay = copies.by_answer[answer.pk]
            essay.project, essay.code = project, code
            essay.first_code = earlier.get(answer.student_id, code)
            essays.append(essay)
    Essay.objects.bulk_create(essays)
    row = Project.objects.filter(pk=project.pk)
    row.filter(prompt="").update(prompt=copies.prompt)
    row.exclude(masked_for=copies.roster_digest).update(masked_for="")


def _joined(project: Project, code: str, sentences: Iterable[str]) -> Essay:
    text = ""
    spans: list[Sequence[int]] = []
    for sentence in map(plain_lines, sentences):
        text += " " if spans else ""
        spans.append((len(text), len(text) + len(sentence)))
        text += sentence
    return Essay(project=project, code=code, first_code=code, text=text, spans=spans)
