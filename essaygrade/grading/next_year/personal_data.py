"""A student's answers as examples for later questions, which may be in other courses."""

from collections.abc import Iterator

from essaygrade.analysis.earlier import forget_examples
from essaygrade.analysis.job_kinds import SECOND_STAGE_JOB, SENTENCE_READING_JOB
from essaygrade.analysis.models import Reading
from essaygrade.answers.models import Answer
from essaygrade.answers.records import Kind
from essaygrade.courses.personal_data import AddFile, Json, Leaver, eraser, exporter
from essaygrade.grading.learning.precedents import examples_in, request_examples
from essaygrade.grading.models import Precedent
from essaygrade.jobs.models import Job


@exporter
def export(answer: Answer, add_file: AddFile) -> Json:
    is_example = examples_in(answer.question).filter(answer=answer).exists()
    later = Precedent.objects.filter(earlier=answer.question_id) if is_example else ()
    return {"example_for": [str(one.question.assessment) for one in later]}


@eraser
def erase(leaver: Leaver) -> Iterator[None]:
    """The classmates' examples were predicted beside this student's, so all are made again."""
    later = [one.question for one in Precedent.objects.filter(earlier__in=leaver.question_ids)]
    ids = [question.pk for question in later]
    # A running job has read the answers, and stops without its row.
    Job.objects.filter(
        kind__in=(SECOND_STAGE_JOB, SENTENCE_READING_JOB), subject_id__in=ids
    ).delete()
    forget_examples(ids)
    if leaver.references:
        # Earlier answers were read against those references, and keep their readings themselves.
        ours = Precedent.objects.filter(question__in=leaver.question_ids, earlier__kind=Kind.SHORT)
        Reading.objects.filter(question__in=ours.values("earlier")).delete()
    yield
    for question in later:
        request_examples(question)
