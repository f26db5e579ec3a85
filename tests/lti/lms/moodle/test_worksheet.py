"""No worksheet takes a comment out of Moodle unless the instructor asks for that."""

import csv
import io

from django.core.files.uploadedfile import SimpleUploadedFile

from tests.support.clients.school import page_text

HEADER = "Identifier,Email address,Grade,Maximum grade,Last modified (grade),Feedback comments"


def test_a_comment_is_only_sent_where_moodle_has_none(moodle):
    people = [moodle.ada, moodle.ben, moodle.cy, *moodle.enrol("Dee Dunn")]
    assignment = moodle.lms.add_assignment(moodle.course, anonymous=True)
    for person in people:
        assignment.submit(person, "Text")
    assessment = moodle.pull("Essay")
    for person in people:
        moodle.mark(assessment, person, 7, "" if person is moodle.ben else "Ours")
    ids = [f"Participant {assignment.participants[person]}" for person in people]
    # Dee's is a picture, of which a worksheet shows nothing.
    theirs = [",20.00,-,", ",20.00,-,Theirs", ",20.00,-,Theirs", "3.00,20.00,Monday,"]
    rows = (f"{id},,{rest}" for id, rest in zip(ids, theirs, strict=True))
    own = "\n".join([HEADER, *rows]).encode()

    def export(kind, table=None, **more):
        more |= {"file": SimpleUploadedFile("own.csv", table)} if table else {}
        response = moodle.teacher.post(moodle.url("export", assessment.pk), {"kind": kind} | more)
        if "csv" not in response["Content-Type"]:
            return page_text(response)
        _, *rows = csv.reader(io.StringIO(response.content.decode("utf-8-sig")))
        return {row[0]: row[3:] for row in rows}

    assert export("grades") == export("grades", own) == dict.fromkeys(ids, [])
    assert "Only Moodle's own worksheet tells" in export("worksheet")
    assert export("worksheet", own) == {ids[0]: ["<p>Ours</p>"]}
    replaced = {id: ["<p>Ours</p>"] for id in ids if id != ids[1]}
    assert export("worksheet", replace="on") == export("worksheet", own, replace="on") == replaced
    mixed = own.replace(b"Theirs", "Hyvää työtä".encode()).replace(b"Monday", b"\xe4")
    assert "line 5 has a character in another encoding" in export("worksheet", mixed)
