"""Vectors in the database, so that each passage of an answer is encoded once."""

import io
from collections.abc import Callable, Collection, Mapping

import numpy as np

from essaygrade.analysis.models import Analysis, Embedding, OtherVectors
from essaygrade.analysis.passages import Passages, texts_of
from essaygrade.answers.models import Answer, Question
from ml.encoders import CachingEncoder, Encoder, Vectors
from ml.text.sentences import Span

# Enough for the encoder to batch by length, and few enough for progress to move.
_PASSAGES_PER_STEP = 768
# So few are fetched by their ids. More could pass the database's limit on parameters.
_FEW_ANSWERS = 500


def pack(vectors: Vectors) -> bytes:
    """NumPy's .npy format, which carries its own shape and type."""
    packed = io.BytesIO()
    np.save(packed, vectors, allow_pickle=False)
    return packed.getvalue()


def unpack(packed: bytes | memoryview) -> Vectors:
    return np.asarray(np.load(io.BytesIO(packed), allow_pickle=False), np.float32)


def other_vectors(
    analysis: Analysis, used: CachingEncoder, passages: Collection[str]
) -> OtherVectors:
    """What the analysis asked of the encoder beyond its passages, ready to be saved."""
    texts = [text for text in used.known if text not in passages]
    return OtherVectors(analysis=analysis, texts=texts, vectors=pack(used.encode(texts)))


def remembering(question: Question, texts: Mapping[int, str], encoder: Encoder) -> CachingEncoder:
    """An encoder that knows the question's other vectors, and these answers' stored passages.

    The answers are given as texts by their ids.
    """
    others = OtherVectors.objects.filter(
        analysis__question=question, analysis__encoder_revision=encoder.revision
    ).first()
    known = dict(zip(others.texts, unpack(others.vectors), strict=True)) if others else {}
    embeddings = Embedding.objects.filter(
        answer__question=question, encoder_revision=encoder.revision
    )
    if not texts:
        embeddings = embeddings.none()
    for pk, spans, vectors in embeddings.values_list("answer", "spans", "vectors").iterator():
        if pk in texts:
            passages = [texts[pk][start:end] for start, end in spans]
            known.update(zip(passages, unpack(vectors), strict=True))
    return CachingEncoder(encoder, known)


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
        Embedding.objects.bulk_create(
            [
                Embedding(
                    answer=answer,
                    encoder_revision=encoder.revision,
                    spans=passages[answer],
                    vectors=pack(caching.encode(texts[answer])),
                )
                for answer in answers
            ],
            update_conflicts=True,
            unique_fields=["answer", "encoder_revision"],
            update_fields=["spans", "vectors"],
        )
    return caching
