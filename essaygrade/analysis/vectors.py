"""Vectors in the database, so that each passage of an answer is encoded once."""

import io
from collections.abc import Collection, Mapping

import numpy as np
from django.db import connection
from django.db.models import Model

from essaygrade.analysis.models import Analysis, Embedding, FittedSpace, OtherVectors
from essaygrade.answers.models import Question
from ml.encoders import CachingEncoder, Encoder, Vectors
from ml.encoders.base import SpaceState


def pack(vectors: Vectors) -> bytes:
    """An array in NumPy's .npy format, which carries its own shape and type."""
    packed = io.BytesIO()
    np.save(packed, vectors, allow_pickle=False)
    return packed.getvalue()


def unpack(packed: bytes | memoryview) -> Vectors:
    return np.asarray(np.load(io.BytesIO(packed), allow_pickle=False), np.float32)


def save_packed(row: Model, name: str) -> None:
    """Save a new row that has megabytes in this field. Call it in a transaction."""
    packed = getattr(row, name)
    setattr(row, name, b"")
    row.save()
    update_packed(row, name, packed)


def update_packed(row: Model, name: str, packed: bytes) -> None:
    """For PostgreSQL, Django would write them in hexadecimal, which takes five times as long."""
    setattr(row, name, packed)
    if connection.vendor != "postgresql":
        row.save(update_fields=[name])
        return
    from psycopg import Cursor, sql

    names = map(sql.Identifier, (row._meta.db_table, name, str(row._meta.pk.column)))
    update = sql.SQL("UPDATE {} SET {} = %b WHERE {} = %s").format(*names)
    with connection.wrap_database_errors, Cursor(connection.connection) as cursor:
        cursor.execute(update, [packed, row.pk])


def pack_space(analysis: Analysis, state: SpaceState) -> FittedSpace:
    """A model's `space_state()` as a row, ready to be saved."""
    strings = {name: value for name, value in state.items() if isinstance(value, list)}
    arrays = {name: value for name, value in state.items() if name not in strings}
    packed = io.BytesIO()
    np.savez(packed, allow_pickle=False, **arrays)
    return FittedSpace(analysis=analysis, strings=strings, arrays=packed.getvalue())


def unpack_space(space: FittedSpace) -> SpaceState:
    with np.load(io.BytesIO(space.arrays), allow_pickle=False) as arrays:
        return {**space.strings, **arrays}


def other_vectors(
    analysis: Analysis, used: CachingEncoder, passages: Collection[str]
) -> OtherVectors:
    """What the analysis asked of the encoder beyond its passages, ready to be saved."""
    texts = [text for text in used.known if text not in passages]
    return OtherVectors(analysis=analysis, texts=texts, vectors=pack(used.encode(texts)))


def caching_encoder(
    question: Question, texts: Mapping[int, str], encoder: Encoder
) -> CachingEncoder:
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
