"""The sample course, released to Canvas and shared for research. Every stored site has it."""

from dataclasses import replace
from decimal import Decimal

from annotation.labels.adjudication import decide_gold
from annotation.models import Project, Server
from annotation.researchers import create_token
from annotation.sharing.permission import allow_research, newest_answer, renew_consent
from annotation.withdrawal.remasking import mask_also
from annotation.withdrawal.students import exclude_students
from annotation.workflow.freezing import freeze
from annotation.workflow.sending import send_for_annotation
from essaygrade.answers.api import create_assessment
from essaygrade.courses.api import create_local_user
from essaygrade.grading.audit import drawing
from essaygrade.grading.decisions import comments, marks
from essaygrade.grading.decisions.passages import Passage
from essaygrade.grading.decisions.undo import undo
from essaygrade.grading.essays import arguments
from essaygrade.grading.essays import marks as essay_marks
from essaygrade.grading.essays.clusters import cluster_cards
from essaygrade.grading.essays.essay_class import Essays
from essaygrade.grading.models import FULL
from essaygrade.grading.short_answers import rubric_items
from essaygrade.grading.uploads.importing import import_class
from essaygrade.operations import demo
from lti.protocol.platforms import save_platform
from tests.stored import API_SECRET, PASSWORD
from tests.support.clients.pages import run_queued_jobs
from tests.support.clients.school import School
from tests.support.samples.research import Desk

QUIZ, ESSAY, FINNISH = "Quiz: climate basics", "Essay: car-free city centres", "Essee: suot"


def fill(lms):
    school = School(lms)
    course = school.ours
    tess = course.memberships.get(role="instructor").user
    sample = demo.read_sample()

    def add(title, students):
        # An analysis grows quickly with its class, and the repository keeps it for ever.
        few = [one for one in sample[title].answers if one.student.key <= f"s{students:03}"]
        assessment = create_assessment(course, title)
        import_class(tess, assessment, replace(sample[title], answers=few), replace_graded=False)
        return assessment

    quiz, essay = add(QUIZ, 8), add(ESSAY, 6).questions.get()
    run_queued_jobs()
    grade_quiz(tess, quiz)
    grade_essays(tess, essay)

    school.enrol("Amara Okonkwo", "Joonas Lehtimäki")
    school.launch(school.tess)
    school.match(quiz)
    released = school.release(quiz)
    assert "Released: 2" in released.text, released.text
    school.platform.refresh_from_db()
    save_platform(school.platform, [], API_SECRET)
    token = research(tess, essay)
    # Its analysis is left waiting.
    add(FINNISH, 2)
    return {"api token": token}


def answers(question):
    return {answer.student.key: answer for answer in question.current_answers()}


def grade_quiz(tess, quiz):
    first, *others = quiz.questions.order_by("pk")
    pk = {key: answer.pk for key, answer in answers(first).items()}
    tilt = rubric_items.create_item(tess, first, "Names the tilt", Decimal("1.25"), "Yes: tilt.")
    marks.mark_answers(tess, first, [pk["s001"]], FULL, "Clear – hyvä! 👍")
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
    rhea = create_local_user("rhea", PASSWORD, is_researcher=True)
    create_local_user("rolf", PASSWORD, is_researcher=True)
    course = question.assessment.course
    share = allow_research(tess, question, "They agreed.", [rhea], licence="CC BY 4.0")
    renew_consent(tess, share, "Asked again in week 9.", newest_answer(question))
    exclude_students(tess, course, [answers(question)["s006"].student])
    mask_also(course, ["Oslo"])
    dataset = share.dataset
    # Never called, and removed again: the annotations are handed over as a sync would find them.
    server = Server.objects.create(url="https://studio.test", private_network=False)
    send_for_annotation(dataset)
    Desk(Project.objects.get()).submit_all(1).submit_all(2).sync()
    server.delete()
    decide_gold(rhea, Project.objects.get().essays.get(text__contains="is health"), 0, [])
    dataset.refresh_from_db()
    freeze(dataset)
    return create_token(rhea, "Notebook")
