from tests.support.samples.classes import as_csv
from tests.support.samples.downloads import Download
from tests.support.samples.exports import paragraphs

ENGLISH = """Username,Last Name,First Name,Question ID,Question,Answer,Possible Points,Auto Score,\
Manual Score,<Unanswered>"""
POLISH = """Użytkownik,Nazwisko,Imię,Numer pytania,Treść,Odpowiedź,Możliwe punkty,\
Wynik automatyczny,Wynik ręczny,<Bez odpowiedzi>"""


def results(*attempts, words=ENGLISH, by_user=True):
    """An attempt is (who, answers), and an answer (question, text, points, auto, manual)."""
    *headers, unanswered = words.split(",")
    people, each = headers[:3], headers[3:]
    numbers = range(1, max(len(answers) for _, answers in attempts) + 1)
    rows = [people + ([f"{word} {n}" for n in numbers for word in each] if by_user else each)]
    for who, answers in attempts:
        slots = [
            [f"{each[0]} {number}", question, text or unanswered, *[*rest, "4", "", ""][:1]]
            + [*rest[1:], "", ""][:2]
            for number, (question, text, *rest) in enumerate(answers, 1)
        ]
        rows += [[*who, *sum(slots, [])]] if by_user else [[*who, *slot] for slot in slots]
    return rows


def downloads(sitting):
    attempts = []
    for place, writer in enumerate(sitting.writers):
        answers = list(zip(sitting.questions, map(paragraphs, writer.answers), strict=True))
        who = f"u{writer.number}", writer.last, writer.first
        attempts.append((who, answers[::-1] if place == 2 else answers))
    for words in (ENGLISH, POLISH):
        for by_user in (True, False):
            rows = results(*attempts, words=words, by_user=by_user)
            name = f"{words[:4]} {by_user}"
            yield Download(f"{name}.csv", as_csv(rows))
            yield Download(f"{name}.xls", as_csv(rows, delimiter="\t").decode().encode("utf-16"))
