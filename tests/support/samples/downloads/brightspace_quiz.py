from tests.support.samples.classes import as_csv
from tests.support.samples.downloads import Download
from tests.support.samples.exports import paragraphs

ENGLISH = """Org Defined ID,Username,FirstName,LastName,Attempt #,Attempt Start,Attempt End,\
Section #,Q #,Q Type,Q Title,Q Text,Bonus?,Difficulty,Answer,Answer Match,Score,Out Of"""
DUTCH = """Organisatiecode,Gebruikersnaam,Voornaam,Achternaam,Poging,Begin,Einde,Sectie,Vraagnr.,\
Soort,Titel,Vraagtekst,Bonus?,Moeilijkheid,Antwoord,Overeenkomst,Score,Van"""
WHEN = "5/1/2026 9:00"


def detail(name, number, kind, text, answer="", match="", **other):
    first, last = name.split(" ", 1)
    given = {"attempt": 1, "end": WHEN, "section": "", "title": "", "score": 0, "worth": 2} | other
    who = ["", first.lower(), first, last, given["attempt"], WHEN, given["end"]]
    question = [given["section"], number, kind, given["title"], text, "FALSE", 1]
    return [*who, *question, answer, match, given["score"], given["worth"]]


def details(*rows, headers=ENGLISH):
    return [headers.split(","), *rows]


def downloads(sitting):
    essay, short = sitting.questions
    for headers, kinds in ((ENGLISH, ("WR", "SA")), (DUTCH, ("OV", "KA"))):
        rows = []
        for place, writer in enumerate(sitting.writers):
            first, second = (2, 1) if place == 1 else (1, 2)
            rows.append(detail(writer.name, first, kinds[0], essay, paragraphs(writer.answers[0])))
            rows.append(detail(writer.name, second, kinds[1], short, match=writer.answers[1]))
        yield Download(f"{kinds[0]}.csv", as_csv(details(*rows, headers=headers)))
