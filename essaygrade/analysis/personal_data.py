"""What the models have made of a student's answers."""

from collections.abc import Iterator

from essaygrade.analysis.api import request_analysis
from essaygrade.analysis.job_kinds import ANALYSIS_JOB
from essaygrade.analysis.models import (
    Analysis,
    EarlierAnswer,
    EarlierPassage,
    EncodedText,
    Reading,
    RefinedSuggestion,
    ShortAnswerSuggestion,
)
from essaygrade.analysis.second_stage.cross_encoding import readings_of
from essaygrade.analysis.second_stage.items import findings_about
from essaygrade.analysis.vectors import pack, unpack
from essaygrade.answers.models import Answer, Question
from essaygrade.courses.personal_data import AddFile, Json, Leaver, eraser, exporter, fields_of
from essaygrade.jobs.kinds import low_priority_kinds


@exporter
def export(answer: Answer, add_file: AddFile) -> Json:
    suggestion = ShortAnswerSuggestion.objects.filter(answer=answer)
    refined = RefinedSuggestion.objects.filter(answer=answer).first()
    wordings = answer.question.rubric_items.values_list("name", flat=True)
    return {
        "vectors": [
            fields_of(one, "encoder_revision", "spans")
            | {"file": add_file(f"vectors/{one.pk}.npy", pack(unpack(one.vectors)))}
            for one in answer.embeddings.all()
        ],
        "first_predicted_credit": suggestion.values_list("prior", flat=True).first(),
        "second_stage": refined
        and {"predicted_credit": refined.prior, "findings": unpack(refined.findings).tolist()},
        "readings": [
            fields_of(one, "revision", "claim") | {"values": unpack(one.values).tolist()}
            for one in readings_of(answer)
        ],
        "rubric_item_readings": findings_about(answer, wordings),
        "example_vectors": _as_example(answer, add_file),
    }


def _as_example(answer: Answer, add_file: AddFile) -> list[Json]:
    """What later questions have made of it."""
    whole = [
        {"predicted_credit": one.prior, "rubric_item_chances": list(one.items.values())}
        | {"findings": unpack(one.findings).tolist()}
        | {"file": add_file(f"vectors/example-{one.pk}.npy", one.vector)}
        for one in EarlierAnswer.objects.filter(answer=answer)
    ]
    passages = [
        fields_of(one, "start", "end")
        | {"file": add_file(f"vectors/example-passage-{one.pk}.npy", one.vector)}
        for one in EarlierPassage.objects.filter(answer=answer)
    ]
    return whole + passages


@eraser
def erase(leaver: Leaver) -> Iterator[None]:
    """Delete the analyses of the student's questions, and ask for new ones.

    An analysis is fitted on the whole class, so no part of it can stay.
    """
    course, question_ids = leaver.course, leaver.question_ids
    # A running one has read the answers. Without its row it stops at its next step, and should it
    # be past the last, the database refuses its rows for answers that have gone.
    kinds = (ANALYSIS_JOB, *low_priority_kinds())
    course.jobs.filter(kind__in=kinds, subject_id__in=question_ids).delete()
    # Nothing says whose they are, and the student's answer may have been a reference for them all.
    Reading.objects.filter(question__in=question_ids).delete()
    Analysis.objects.filter(question__in=question_ids).defer("vectors").delete()
    # A grader may have searched any question for them.
    EncodedText.objects.filter(analysis__question__assessment__course=course).delete()
    for question in Question.objects.filter(pk__in=question_ids):
        request_analysis(question)
    yield
