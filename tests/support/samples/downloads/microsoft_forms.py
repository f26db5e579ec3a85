from tests.support.samples.downloads import Download
from tests.support.samples.forms import MICROSOFT, as_xlsx, microsoft


def downloads(sitting):
    signed = [(one.email, one.name, *one.answers) for one in sitting.writers]
    for language in MICROSOFT:
        for kind in ("quiz", "form"):
            rows = microsoft(sitting.questions, signed, language, is_quiz=kind == "quiz")
            yield Download(f"{kind}-{language}.xlsx", as_xlsx(rows))

    form = microsoft(sitting.questions, signed, is_quiz=False)
    yield Download("older.xlsx", as_xlsx([row[1:5] + row[6:] for row in form]))

    anonymous = [("anonymous", "", one.name, one.number, *one.answers) for one in sitting.writers]
    asked = ["Your full name", "What is your student number?", *sitting.questions]
    yield Download("anonymous.xlsx", as_xlsx(microsoft(asked, anonymous)))
