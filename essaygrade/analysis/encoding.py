"""The job that puts new texts, such as a search, into an analysis's vector space."""

from essaygrade.analysis.memory import kept_by_analysis
from essaygrade.analysis.models import Analysis, EncodedText
from essaygrade.analysis.pipeline import site_encoder
from essaygrade.analysis.stored import sentences_of, short_answers_of
from essaygrade.analysis.vectors import pack
from essaygrade.answers.records import Kind
from essaygrade.jobs.tasks import JobFailed, Run
from ml import ArgumentModel, ShortAnswerModel
from ml.encoders import EncoderUnavailable


def encode_waiting(run: Run) -> None:
    analysis = Analysis.objects.defer("vectors").filter(question=run.job.subject_id).first()
    if analysis is None:
        return
    waiting = list(analysis.encoded_texts.filter(vector=None))
    try:
        encoder = site_encoder()
    except EncoderUnavailable as error:
        raise JobFailed(str(error)) from error
    if encoder.revision != analysis.encoder_revision:
        raise JobFailed("The language model has changed. Analyse the question again.")
    vectors = _model(analysis).encode([one.text for one in waiting])
    for one, vector in zip(waiting, vectors, strict=True):
        one.vector = pack(vector)
    EncodedText.objects.bulk_update(waiting, ["vector"])


@kept_by_analysis(lambda model: 20_000)
def _model(analysis: Analysis) -> ArgumentModel | ShortAnswerModel:
    prompt = analysis.prompt or analysis.question.text
    if analysis.kind == Kind.ESSAY:
        stored = sentences_of(analysis)
        texts = [stored.text(row) for row in range(len(stored))]
        return ArgumentModel(prompt, [texts], encoder=site_encoder(), language=analysis.language)
    texts = short_answers_of(analysis).texts
    return ShortAnswerModel(prompt, [], texts, encoder=site_encoder(), language=analysis.language)
