from tests.support.samples.classes import as_csv
from tests.support.samples.downloads import Download
from tests.support.samples.exports import responses_report

WHEN = "5 May 2026  9:00 AM"


def downloads(sitting):
    attempts = [
        (
            [writer.last, writer.first, writer.email, "Finished", WHEN, WHEN, "1 min", "-"],
            [
                (question, f"'{text}" if text.startswith("-") else text or "-", "-")
                for question, text in zip(sitting.questions, writer.answers, strict=True)
            ],
        )
        for writer in sitting.writers
    ]
    for language in ("en", "fi", "pl"):
        for parts in ((0, 1, 2), (0, 1), (1, 2), (1,)):
            rows = responses_report(*attempts, language=language, parts=parts)
            yield Download(f"{language} {parts}.csv", as_csv(rows), has_wording=0 in parts)
