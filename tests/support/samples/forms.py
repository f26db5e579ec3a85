"""Model-written tables with the layouts of Microsoft's and Google's forms."""

import io

import openpyxl

MICROSOFT = {
    "en": "ID|Start time|Completion time|Email|Name|Total points|Quiz feedback|Last modified time"
    "|Points|Feedback",
    "de": "ID|Startzeit|Fertigstellungszeit|E-Mail|Name|Gesamtpunktzahl|Quizfeedback"
    "|Zeitpunkt der letzten Änderung|Punkte|Feedback",
    "ja": "ID|開始時刻|完了時刻|メール|名前|合計点数|クイズのフィードバック"
    "|最終変更時刻|点数|フィードバック",
}
GOOGLE = {
    "en": "Timestamp|Username|Total score|Score|Feedback",
    "fr": "Horodateur|Nom d'utilisateur|Score total|Score|Commentaires",
    "ja": "タイムスタンプ|ユーザー名|合計点数|スコア|フィードバック",
}


def as_xlsx(rows):
    workbook = openpyxl.Workbook()
    for row in rows:
        workbook.active.append(row)
    content = io.BytesIO()
    workbook.save(content)
    return content.getvalue()


def microsoft(questions, responses, language="en", is_quiz=True):
    """Each response is an email, a name, then the answers."""
    *own, points, feedback = MICROSOFT[language].split("|")
    rows = [own if is_quiz else own[:5] + own[7:]]
    for question in questions:
        rows[0] += [question, f"{points} - {question}", f"{feedback} - {question}"][
            : 3 if is_quiz else 1
        ]
    for number, (email, name, *answers) in enumerate(responses, 1):
        row = [number, f"3/4/26 9:{number:02}:00", f"3/4/26 10:{number:02}:00", email, name]
        row += [0, "Well done", ""] if is_quiz else [""]
        for answer in answers:
            row += [answer, "", "See the book"] if is_quiz else [answer]
        rows.append(row)
    return rows


def google(questions, responses, language="en", worths=None):
    """Each response is an email, then the answers. With `worths` it is a quiz."""
    time, email, total, score, feedback = GOOGLE[language].split("|")
    rows = [[time, email, total] if worths else [time, email]]
    for question in questions:
        rows[0] += [question, f"{question} [{score}]", f"{question} [{feedback}]"][
            : 3 if worths else 1
        ]
    for number, (address, *answers) in enumerate(responses, 1):
        row = [f"2026/03/04 9:{number:02}:00 AM GMT+2", address]
        row += [f"0.00 / {sum(worths)}"] if worths else []
        for place, answer in enumerate(answers):
            row += [answer, f"-- / {worths[place]}", "See the book"] if worths else [answer]
        rows.append(row)
    return rows
