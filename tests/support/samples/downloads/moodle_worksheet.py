from tests.support.samples.downloads import Download
from tests.support.samples.exports import WORKSHEET_HEADERS, worksheet


def downloads(sitting):
    texts = {writer.name: writer.answers[0] for writer in sitting.writers}
    for language in WORKSHEET_HEADERS:
        content = worksheet(texts, language)
        yield Download(f"{language}.csv", content, questions=1, has_wording=False)
