"""Model-written downloads in the shapes that Moodle and Canvas give them."""

from html import escape

from tests.support.samples.classes import as_csv

REPORT_HEADERS = {
    "en": "Last name,First name,Email address,Status,Started,Completed,Duration,Grade/10.00"
    ",Question,Response,Right answer",
    "fi": "Sukunimi,Etunimi,Sähköpostiosoite,Tila,Aloitettu,Suoritettu,Kesto,Arvosana/10.00"
    ",Kysymys,Vastaus,Oikea vastaus",
    "de": "Nachname,Vorname,E-Mail-Adresse,Status,Begonnen,Beendet,Dauer,Bewertung/10.00"
    ",Frage,Antwort,Richtige Antwort",
    "sv": "Efternamn,Förnamn,E-postadress,Status,Startad,Avslutad,Tid,Betyg/10.00"
    ",Fråga,Svar,Rätt svar",
    "pl": "Nazwisko,Imię,Adres,Stan,Rozpoczęto,Ukończono,Czas,Ocena/10.00"
    ",Pytanie,Odpowiedź,Poprawna odpowiedź",
}
WORKSHEET_HEADERS = {
    "en": "Identifier,Full name,Email address,Status,Grade,Maximum grade,Grade can be changed"
    ",Last modified (submission),Online text,Last modified (grade),Feedback comments",
    "fi": "Tunniste,Koko nimi,Sähköpostiosoite,Tila,Arvosana,Korkein arvosana,Voi muuttaa"
    ",Viimeksi muokattu (palautus),Verkkoteksti,Viimeksi muokattu (arvosana),Palautekommentit",
    "pl": "Identyfikator,Imię i nazwisko,Adres,Stan,Ocena,Najwyższa ocena,Można zmienić"
    ",Ostatnia zmiana (praca),Tekst,Ostatnia zmiana (ocena),Komentarz",
}


def attempt(name, *slots, started="5 May 2026  9:00 AM", status="Finished"):
    """A row of Moodle's Responses report. A slot is (question, response, right answer)."""
    first, last = name.split()
    completed = started if status == "Finished" else "-"
    about = [last, first, f"{first.lower()}@x.org", status, started, completed, "1 min", "-"]
    return about, slots


def responses_report(*attempts, language="en", parts=(0, 1, 2)):
    words = REPORT_HEADERS[language].split(",")
    numbers = range(1, len(attempts[0][1]) + 1)
    rows = [words[:8] + [f"{words[8 + part]} {number}" for number in numbers for part in parts]]
    for about, slots in attempts:
        rows.append(about + [slot[part] for slot in slots for part in parts])
    return rows


def worksheet(texts, language="en", word="Participant "):
    """`texts` is by name. None is a student who submitted nothing."""
    rows = [WORKSHEET_HEADERS[language].split(",")]
    for number, (name, text) in enumerate(texts.items(), 1):
        status = "No submission" if text is None else "Submitted for grading"
        status = status if language == "en" else "Xyz"
        time = "-" if text is None else "Friday, 1 May 2026, 9:00 AM"
        email = f"{name.split()[0].lower()}@x.org"
        about = [f"{word}{number}", name, email, f"{status} -  - ", "", "20.00", "Yes"]
        rows.append([*about, time, text or "", "-", ""])
    return as_csv(rows)


def paragraphs(text):
    return "".join(f"<p>{escape(one)}</p>" for one in text.split("\n\n") if one)


def online_text(html):
    return f'<!DOCTYPE html><html><head><meta charset="UTF-8"></head><body>{html}</body></html>'


def canvas_page(name, body):
    return f"<html><head><title>Essay: {name}</title></head><body><h1>Essay: {name}</h1>{body}"
