from tests.support.samples.archives import as_html, inspera_export, inspera_question
from tests.support.samples.documents import as_zip
from tests.support.samples.downloads import Download


def downloads(sitting):
    export = inspera_export(
        {
            str(one.number): [
                inspera_question(1, sitting.questions[0], as_html(one.answers[0])),
                inspera_question(2, sitting.questions[1], one.answers[1] or None),
            ]
            for one in sitting.writers
        }
    )
    yield Download("results.json", export)
    yield Download("results.zip", as_zip({"Exam/results.json": export}))
