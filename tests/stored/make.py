"""Store the sample course as this release keeps it, for every later release to open.

    .venv/bin/python -m tests.stored.make tests/stored/NAME

It writes a database and a backup of it. Never make a committed folder again: add a new one.
The text is model-written, the LMS is the simulated Canvas, and the keys guard nothing.
"""

import gzip
import os
import sys
import tempfile
from decimal import Decimal
from pathlib import Path

import django

from tests.stored import API_SECRET, PASSPHRASE, SECRET_KEY

QUIZ, ESSAY = "Quiz: climate basics", "Essay: car-free city centres"


def main(folder):
    folder.mkdir()
    with tempfile.TemporaryDirectory() as scratch:
        home = Path(scratch)
        os.environ.update(
            DJANGO_SETTINGS_MODULE="essaygrade.settings",
            ESSAYGRADE_HOME=scratch,
            ESSAYGRADE_SECRET_KEY=SECRET_KEY,
            ESSAYGRADE_BACKUP_PASSPHRASE=PASSPHRASE,
            DATABASE_URL="",
            REDIS_URL="",
        )
        django.setup()
        from django.core.management import call_command
        from django.db import connection

        call_command("migrate", verbosity=0)
        fill()
        call_command("backup", folder / "site.backup")
        connection.cursor().execute("VACUUM INTO %s", [str(home / "copy")])
        (folder / "db.sqlite3.gz").write_bytes(gzip.compress((home / "copy").read_bytes()))


def fill():
    from essaygrade.answers.api import create_assessment
    from essaygrade.courses.api import create_local_user
    from essaygrade.grading.uploads.importing import import_class
    from essaygrade.jobs.models import Job
    from essaygrade.jobs.tasks import run_job
    from essaygrade.operations import demo
    from lti.protocol.platforms import save_platform
    from tests.support.clients.school import School
    from tests.support.lms.canvas import FakeCanvas

    with FakeCanvas() as lms:
        school = School(lms)
        course = school.ours
        school.course.title = demo.SAMPLE_COURSE
        tess = course.memberships.get(role="instructor").user
        create_local_user("rhea", "a researcher's password", is_researcher=True)
        assessments = {}
        for title, records in demo.read_sample().items():
            assessments[title] = create_assessment(course, title)
            import_class(tess, assessments[title], records, replace_graded=False)
        quiz, essay = assessments[QUIZ], assessments[ESSAY].questions.get()
        # The Finnish essay's analysis is left waiting.
        analysed = [essay.pk, *quiz.questions.values_list("pk", flat=True)]
        for job in Job.objects.filter(kind="analysis", subject_id__in=analysed):
            run_job(job.pk)
        grade_quiz(tess, quiz)
        grade_essays(tess, essay)

        school.enrol("Amara Okonkwo", "Joonas Lehtimäki")
        school.launch(school.tess)
        school.match(quiz)
        released = school.release(quiz)
        assert "Released: 2" in released.text, released.text
        school.platform.refresh_from_db()
        save_platform(school.platform, [], API_SECRET)
    research(tess, essay)


def answers(question):
    return {answer.student.key: answer for answer in question.current_answers()}


def grade_quiz(tess, quiz):
    from essaygrade.grading.audit import drawing
    from essaygrade.grading.decisions import marks
    from essaygrade.grading.decisions.undo import undo
    from essaygrade.grading.short_answers import rubric_items

    first, *others = quiz.questions.order_by("pk")
    pk = {key: answer.pk for key, answer in answers(first).items()}
    tilt = rubric_items.create_item(tess, first, "Names the tilt", Decimal("1.25"), "Yes: tilt.")
    marks.mark_answers(tess, first, [pk["s001"]], Decimal(2), "Clear – hyvä! 👍")
    marks.mark_answers(tess, first, [pk["s002"]], Decimal(0), "Not the distance.")
    marks.mark_answers(tess, first, [pk["s003"]], None, items=[tilt.pk])
    marks.mark_answers(tess, first, [pk["s001"]], Decimal(1))
    undo(tess, first)
    marks.accept_predictions(tess, first, {pk["s004"]: Decimal("0.5")})
    # It is the only unread mark so far, so it is the one that is drawn.
    drawing.record_reading(tess, drawing.draw_next(tess, quiz), Decimal("0.75"))
    marks.mark_group(tess, first, [pk["s005"], pk["s006"]], [pk["s005"]], Decimal("1.5"))
    marks.accept_predictions(tess, first, {pk["s007"]: Decimal(2)})
    for question in others:
        both = [answers(question)[key].pk for key in ("s001", "s002")]
        marks.mark_answers(tess, question, both, Decimal(1))


def grade_essays(tess, question):
    from essaygrade.grading.decisions import comments
    from essaygrade.grading.decisions.passages import Passage
    from essaygrade.grading.essays import arguments
    from essaygrade.grading.essays import marks as essay_marks
    from essaygrade.grading.essays.clusters import cluster_cards
    from essaygrade.grading.essays.essay_class import Essays

    essays = answers(question)

    def passage(key, words):
        start = essays[key].text.index(words)
        return Passage(essays[key].pk, start, start + len(words))

    cluster = cluster_cards(Essays(question, question.analysis))[0]
    arguments.create_argument(tess, question, "Largest cluster", Decimal(1), cluster.passages)
    air = arguments.create_argument(tess, question, "Cleaner air", Decimal(3))
    shops = arguments.create_argument(tess, question, "Shops lose customers", Decimal("2.5"))
    health = passage("s001", "The strongest reason is health.")
    arguments.decide(tess, air, [health, passage("s002", "the air would be cleaner")], True)
    arguments.decide(tess, shops, [passage("s002", "going to loose customers")], True)
    arguments.decide(tess, shops, [health], False)
    comments.add_comment(tess, question, health, "Say <how> much.")
    essay_marks.mark_essay(tess, question, essays["s001"].pk, None, "Well built.")
    essay_marks.mark_essay(tess, question, essays["s002"].pk, None, adjustment=Decimal("-0.25"))
    essay_marks.mark_essay(tess, question, essays["s003"].pk, Decimal(9))
    arguments.update_argument(tess, air, "Cleaner air", Decimal(4))


def research(tess, question):
    from annotation.models import Project, Server
    from annotation.sharing.permission import allow_research
    from annotation.workflow.freezing import freeze
    from annotation.workflow.sending import send_for_annotation
    from tests.support.samples.research import Desk

    dataset = allow_research(tess, question, "They agreed.", licence="CC BY 4.0").dataset
    # Never called, and removed again: the annotations are handed over as a sync would find them.
    server = Server.objects.create(url="https://studio.test", private_network=False)
    send_for_annotation(dataset)
    Desk(Project.objects.get()).submit_all(1).submit_all(2).sync()
    server.delete()
    dataset.refresh_from_db()
    freeze(dataset)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
