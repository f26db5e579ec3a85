"""Encoding a question's passages, and storing them step by step."""

from collections.abc import Callable

from django.db import transaction
from django.utils.translation import gettext as _

from essaygrade.analysis.api import lock_question
from essaygrade.analysis.models import Embedding
from essaygrade.analysis.passages import Passages, texts_of
from essaygrade.analysis.vectors import pack, unpack
from essaygrade.answers.models import Answer, Question
from essaygrade.jobs.tasks import JobFailed
from ml.encoders import CachingEncoder, Encoder, Vectors
from ml.text.sentences import Span

# Enough for the encoder to batch by length, and few enough for progress to move.
_PASSAGES_PER_STEP = 768
# So few are fetched by their ids. More could pass the database's limit on parameters.
_FEW_ANSWERS = 500


def embed(
    question: Question,
    passages: Passages,
    encoder: Encoder,
    report: Callable[[float], None],
) -> Encoder:
    """Encode and store what is not yet stored, reporting the share done.

    Returns an encoder that already knows all the passages.
    """
    texts = dict(zip(passages, texts_of(passages), strict=True))
    embeddings = Embedding.objects.filter(
        answer__question=question, encoder_revision=encoder.revision
    )
    if len(passages) < _FEW_ANSWERS:
        embeddings = embeddings.filter(answer__in=passages)
    stored = {embedding.answer_id: embedding for embedding in embeddings}
    known: dict[str, Vectors] = {}
    steps: list[list[Answer]] = [[]]
    in_step = 0
    for answer, spans in passages.items():
        embedding = stored.get(answer.pk)
        if embedding and [Span(*span) for span in embedding.spans] == spans:
            known.update(zip(texts[answer], unpack(embedding.vectors), strict=True))
            continue
        if in_step >= _PASSAGES_PER_STEP:
            steps.append([])
            in_step = 0
        steps[-1].append(answer)
        in_step += len(spans)

    caching = CachingEncoder(encoder, known)
    for done, answers in enumerate(steps):
        report(done / len(steps))
        caching.encode([text for answer in answers for text in texts[answer]])
        embedded = [
            Embedding(
                answer=answer,
                encoder_revision=encoder.revision,
                spans=passages[answer],
                vectors=pack(caching.encode(texts[answer])),
            )
            for answer in answers
        ]
        _store(question, embedded)
    return caching


@transaction.atomic
def _store(question: Question, embeddings: list[Embedding]) -> None:
    if not lock_question(question.pk):
        raise JobFailed(_("This question has been deleted."))
    Embedding.objects.bulk_create(
        embeddings,
        update_conflicts=True,
        unique_fields=["answer", "encoder_revision"],
        update_fields=["spans", "vectors"],
    )
