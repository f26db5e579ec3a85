"""The two worksheet files, through a real Moodle's own importer."""

from django.core.files.uploadedfile import SimpleUploadedFile

from tests.moodle.moodle import needs_moodle
from tests.support.clients.pages import form_values, text_of
from tests.support.deployment import parsed

pytestmark = needs_moodle

OFFLINE = "plugin=offline&pluginsubtype=assignfeedback&action=viewpluginpage&pluginaction"


def test_neither_file_wipes_a_comment(with_plugin, moodle):
    school, [dee] = with_plugin, with_plugin.enrol("Dee Dunn")
    students = ada, jose, mei, dee = school.ada, school.jose, school.mei, dee
    essay, session = school.add_assignment(*students), moodle.session(school.tess)
    offline = f"/mod/assign/view.php?id={essay.cmid}&{OFFLINE}"
    by_hand = {"cmid": essay.cmid, "teacher": school.tess}
    moodle.do("grade_by_hand", student=jose, grade=None, comment="<p>Theirs.</p>", **by_hand)
    moodle.do("grade_by_hand", student=mei, grade=3, comment="<p>Theirs.</p>", **by_hand)
    assessment = school.pull("Essay")
    for student, comment in ((ada, "Ours."), (jose, ""), (mei, "Ours."), (dee, "")):
        school.mark(assessment, student, 12.5, comment)

    def carry_over(kind, **more):
        own = session.get(f"{moodle.url}{offline}=downloadgrades").content
        values = {"kind": kind, "file": SimpleUploadedFile("own.csv", own), **more}
        content = school.teacher.post(school.url("export", assessment.pk), values).text
        draft = moodle.do("pick_file", user=school.tess, name="filled.csv", content=content)
        page = moodle.page(school.tess, f"{offline}=uploadgrades")
        for changes in ({"gradesfile": draft}, {}):
            form = page.select_one("#region-main form.mform")
            form.select_one("[name=cancel]").decompose()
            page = parsed(session.post(form["action"], form_values(form) | changes))
        assert "Updated" in text_of(page.select_one("#region-main"))

    def comments():
        read = (school.feedback(one, essay) for one in students)
        return ["".join(word for word in ("Ours", "Theirs") if word in text) for text in read]

    carry_over("worksheet")
    assert comments() == ["Ours", "Theirs", "Theirs", ""]
    carry_over("grades")
    assert comments() == ["Ours", "Theirs", "Theirs", ""]
    assert [school.total(one) for one in students] == ["12.50"] * 4
    carry_over("worksheet", replace="on")
    assert comments() == ["Ours", "Theirs", "Ours", ""]
