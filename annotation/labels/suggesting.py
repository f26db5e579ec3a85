"""Pre-labelling essays from the annotations so far, in a project that asked for it."""

import hashlib
import json
from collections import Counter
from collections.abc import Sequence

from django.utils.translation import gettext as _

from annotation.labels.adjudication import Sentence, Standing
from annotation.models import Essay, Project, SentenceVectors
from essaygrade.analysis.encoding import encoder_for
from essaygrade.analysis.vectors import caching_encoder, pack, unpack
from essaygrade.jobs.tasks import Run
from ml import ArgumentModel
from ml.encoders import Encoder, Vectors


def suggest(
    run: Run, project: Project, standings: Sequence[Standing]
) -> dict[Essay, list[list[str]]]:
    """Suggested labels by sentence, for the essays that nobody has annotated.

    It sets each such essay's `suggested_by`.
    """
    read = {place: one for place, one in enumerate(standings) if one.annotations}
    labels = {place: list(map(_likeliest, one.sentences)) for place, one in read.items()}
    if len(read) == len(standings) or not any(any(some) for some in labels.values()):
        return {}
    run.report(_("Suggesting labels"), 70)
    encoder = encoder_for(run)
    essays = [one.essay.sentences for one in standings]
    vectors = _vectors(project, essays, encoder)
    # An annotator reads every label, and the sync should not wait minutes for the second model.
    model = ArgumentModel(project.prompt, essays, vectors=vectors, second_stage=False)
    for place, by_sentence in labels.items():
        model.record(place, by_sentence)
    suggested = {}
    for one, predicted in zip(standings, model.predict(), strict=True):
        if not one.annotations and any(predicted):
            one.essay.suggested_by = f"{encoder.name}@{encoder.revision}"
            suggested[one.essay] = list(map(sorted, predicted))
    return suggested


def _likeliest(sentence: Sentence) -> frozenset[str]:
    if sentence.gold is not None:
        return sentence.gold
    votes = [labels for labels in sentence.votes.values() if labels is not None]
    counts = Counter(name for labels in votes for name in labels)
    return frozenset(name for name, count in counts.items() if 2 * count >= len(votes))


def _vectors(project: Project, essays: list[list[str]], encoder: Encoder) -> Vectors:
    inputs = json.dumps([encoder.revision, project.prompt, essays])
    digest = hashlib.sha256(inputs.encode()).hexdigest()
    if stored := SentenceVectors.objects.filter(project=project, digest=digest).first():
        return unpack(stored.vectors)
    if share := project.dataset.shares.first():
        # Most sentences have nothing masked, and were encoded for grading.
        texts = dict(share.question.current_answers().values_list("pk", "text"))
        encoder = caching_encoder(share.question, texts, encoder)
    vectors = ArgumentModel(project.prompt, essays, encoder=encoder).vectors()
    SentenceVectors.objects.update_or_create(
        project=project, defaults={"digest": digest, "vectors": pack(vectors)}
    )
    return vectors
