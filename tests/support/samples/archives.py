"""The parts of the downloads that are sets of files. All of it is model-written."""

import io
import json
import re
import tarfile
from html import escape

from reportlab.pdfgen.canvas import Canvas

NO_TEXT = "There is no student submission text data for this assignment."
NO_COMMENT = "There are no student comments for this assignment."
ENGLISH = ("attempt", "Name", "Submission Field", "Comments", "Files", NO_TEXT, NO_COMMENT)
SPANISH = (
    "intento",
    "Nombre",
    "Campo de envío",
    "Comentarios",
    "Archivos",
    "No hay texto.",
    "No hay comentarios.",
)


def as_html(text):
    return "".join(f"<p>{escape(paragraph)}</p>" for paragraph in text.split("\n\n") if paragraph)


def as_tar(files, mode="w:gz"):
    """A `TarInfo` as a file's content is added as it is."""
    content = io.BytesIO()
    with tarfile.open(fileobj=content, mode=mode) as archive:
        for name, data in files.items():
            data = data.encode() if isinstance(data, str) else data
            member = data if isinstance(data, tarfile.TarInfo) else tarfile.TarInfo()
            member.name = name
            if member is data:
                archive.addfile(member)
            else:
                member.size = len(data)
                archive.addfile(member, io.BytesIO(data))
    return content.getvalue()


def blackboard_attempt(who, user, typed="", files=None, comment="", day=4, words=ENGLISH):
    attempt, name, field, comments, listed, no_text, no_comment = words
    stem, files = f"Essay_1_{user}_{attempt}_2026-03-{day:02}-09-15-00", files or {}
    names = "\n".join(f"\tOriginal filename: {one}\n\tFilename: {stem}_{one}\n" for one in files)
    receipt = (
        f"{name}: {who}\nAssignment: Essay_1\nDate Submitted: 4 March 2026 09:15:00 o'clock GMT\n"
        f"Current Mark: Needs Marking\n\n{field}:\n{typed or no_text}\n\n"
        f"{comments}:\n{comment or no_comment}\n\n{listed}:\n{names or 'No files were attached.'}\n"
    )
    return {f"{stem}.txt": receipt} | {f"{stem}_{one}": data for one, data in files.items()}


def brightspace_index(comments):
    """From each "Last, First" to their comments, newest first."""
    rows = "".join(
        f"<tr bgcolor=#AAAAAA><td colspan=2><font color=white><b>{escape(name)}</b></td></tr>"
        + "".join(
            f"<tr bgcolor=white><td valign=top>a.txt<p><b>Comments:</b><br>{one}</td>"
            "<td valign=top><b>Submitted:</b><br>Mar 4, 2026 9:15 AM</td></tr>"
            for one in theirs
        )
        for name, theirs in comments.items()
    )
    return {"index.html": f"<html><body><table>{rows}</table></body></html>"}


def exam_summary(questions):
    listed = "".join(f"{key}: {text}\n" for key, text in questions.items())
    return {"summary.txt": f"exam id: 70\nexam name: Kemia\n\nquestions\n{listed}"}


def inspera_fields(**fields):
    return {f"ext_inspera_{name}": value for name, value in fields.items()}


def inspera_question(number, title, *responses, **more):
    return inspera_fields(
        **{"questionNumber": str(number), "questionTitle": title, "autoScore": 0} | more,
        candidateResponses=[inspera_fields(response=one) for one in responses],
    )


def inspera_export(candidates):
    results = [
        {"result": inspera_fields(candidateId=number, questions=questions)}
        for number, questions in candidates.items()
    ]
    return json.dumps(inspera_fields(candidates=results)).encode()


def headed_pdf(name, *pages):
    """Each page is a title and its lines, laid out as the essay download plugin does."""
    content = io.BytesIO()
    canvas = Canvas(content)
    for number, (title, *lines) in enumerate(pages, 1):
        for place, line in enumerate([title, name]):
            canvas.drawString(57, 774 - 15 * place, line)
        for place, line in enumerate(lines):
            canvas.drawString(57, 738 - 19 * place, line)
        canvas.drawCentredString(298, 30, f"Page {number}")
        canvas.drawString(3, 2, "Powered by TCPDF (www.tcpdf.org)" * (number == len(pages)))
        canvas.showPage()
    canvas.save()
    # TCPDF gives the list of pages before their count.
    return re.sub(rb"(/Count \d+) (/Kids \[[^]]*\])", rb"\2 \1", content.getvalue())
