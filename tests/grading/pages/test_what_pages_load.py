"""A request's queries do not grow with the class, nor with the file."""

from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from essaygrade.answers.comparison import same_answers
from essaygrade.answers.records import AnswerRecord, StudentRecord
from tests.support.clients.pages import question_url
from tests.support.clients.panel import assistant_in
from tests.support.queries import queries_for
from tests.support.samples import classes


def texts_loaded(client, url):
    """On a second visit, when the process has the class in memory."""
    client.get(url)
    with CaptureQueriesContext(connection) as captured:
        assert client.get(url).status_code == 200
    selected = [one["sql"] for one in captured if '"answers_answer"."text"' in columns(one["sql"])]
    with connection.cursor() as cursor:
        return sum(len(cursor.execute(sql).fetchall()) for sql in selected)


def columns(sql):
    return "" if "COUNT(" in sql else sql.partition(" FROM ")[0]


def test_an_essay_and_a_clusters_members_load_only_the_essays_shown(teacher, essay):
    cluster = essay.analysis.clusters.first()
    members = cluster.sentences.order_by().values("answer").distinct().count()
    assert texts_loaded(teacher, question_url("essay", essay, essay.answers.first().pk)) == 1
    assert texts_loaded(teacher, question_url("cluster", essay, cluster.pk)) == members < 5


def test_reworded_questions_are_recognised_in_one_query(quiz, django_assert_num_queries):
    def records(answers):
        return [AnswerRecord(StudentRecord(key), "", text) for key, text in answers.items()]

    given = {"reworded": records(classes.SEASONS_ANSWERS), "new": records(classes.CARS_ESSAYS)}
    with django_assert_num_queries(1):
        assert same_answers([quiz], given | {"blank": records({"gus": ""})}) == {"reworded": quiz}


def test_the_course_page_asks_an_assistant_no_more_for_more_assessments(course, quiz, load):
    assistant, url = assistant_in(course), reverse("course", args=[course.pk])
    for_one = queries_for(assistant, url)
    load(classes.class_csv(classes.CARS, classes.CARS_ESSAYS), "essay")
    assert course.assessments.count() == 2
    assert queries_for(assistant, url) == for_one
