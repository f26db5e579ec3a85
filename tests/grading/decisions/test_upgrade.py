from django.db import connection
from django.db.migrations.executor import MigrationExecutor

from essaygrade.answers.models import Question
from essaygrade.courses.models import User
from essaygrade.grading.decisions.marks import marks_by_answer
from essaygrade.grading.decisions.rubric import outline
from essaygrade.grading.decisions.undo import next_to_undo, undo
from essaygrade.grading.essays.arguments import update_argument


def migrate(*targets):
    executor = MigrationExecutor(connection)
    return executor.migrate(targets or executor.loader.graph.leaf_nodes()).apps


def test_marks_from_before_undo_keep_their_points_and_go_on_following_arguments(transactional_db):
    apps = migrate(("grading", "0002_outbox"))
    try:

        def create(model, **fields):
            return apps.get_model(model).objects.create(**fields)

        user, course = create("courses.User", username="tess"), create("courses.Course")
        exam = create("answers.Assessment", course=course)
        question = create("answers.Question", assessment=exam, kind="essay", max_points=5)
        action = create("grading.Action", question=question, actor=user, kind="mark_group")
        air, *_ = (
            create("grading.Argument", question=question, name=str(n), points=n, colour=0)
            for n in (2, 0, -1)
        )
        for key, points in (("marked", 2), ("ungraded again", None)):
            student = create("courses.Student", course=course, key=key)
            answer = create("answers.Answer", question=question, student=student, text="Fumes.")
            about = {"answer": answer, "action": action}
            create("grading.Evidence", argument=air, present=True, start=0, end=5, **about)
            unread = {"how": "group", "was_shown": False, "follows_arguments": True}
            create("grading.Mark", points=points, marked_by=user, **unread, **about)
    finally:
        migrate()

    question, user = Question.objects.get(), User.objects.get()

    def points():
        return [mark.points for mark in marks_by_answer(question).values()]

    assert [one.stance for one in outline(question)] == ["wanted", "neutral", "unwanted"]
    assert (points(), next_to_undo(user, question)) == ([2], None)
    update_argument(user, outline(question)[0], "Air", 3)
    assert points() == [3]
    undo(user, question)
    assert points() == [2]
