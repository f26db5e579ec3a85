from tests.support.samples.classes import as_csv
from tests.support.samples.documents import as_zip
from tests.support.samples.downloads import Download
from tests.support.samples.forms import GOOGLE, as_xlsx, google


def downloads(sitting):
    responses = [(one.email, *one.answers) for one in sitting.writers]
    for language in GOOGLE:
        quiz = as_csv(google(sitting.questions, responses, language, worths=(2, 3)))
        yield Download(f"quiz-{language}.csv", quiz)
        yield Download(
            f"form-{language}.csv", as_csv(google(sitting.questions, responses, language))
        )
    yield Download("Quiz.csv.zip", as_zip({"Quiz.csv": quiz}))

    sheet = [["Marca temporal", "Puntuación", "Nombre y apellidos", *sitting.questions]]
    sheet += [["4/3/2026 9:10:00", "0 / 5", one.name, *one.answers] for one in sitting.writers]
    yield Download("sheet.xlsx", as_xlsx(sheet))
