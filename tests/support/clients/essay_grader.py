"""Grading an essay question through its pages."""

from essaygrade.courses.models import Membership
from essaygrade.grading.essays.essay_class import Essays
from essaygrade.grading.essays.steps import essay_steps
from essaygrade.grading.models import Argument
from essaygrade.grading.web.lookup import find_analysed
from tests.support.clients.pages import HTMX, exported, html, question_url, run_queued_jobs, submit
from tests.support.clients.panel import as_in_a_large_class


class Grader:
    def __init__(self, client, question):
        self.client, self.question = client, question
        self.post_to_course("names", names="show")

    def open(self, name, *route, **query):
        return html(self.client.get(question_url(name, self.question, *route), query))

    def offers(self):
        """What the sheet would offer a large class, once the worker has read what it asks for."""
        self.open("essays")
        run_queued_jobs()
        with as_in_a_large_class():
            return self.open("look-over-essays").select("#mark-unseen")

    def steps(self):
        """By key, what is left of the next step, and of each later one that has anything."""
        member = Membership.objects.get(
            user=self.client.session["_auth_user_id"], course=self.question.assessment.course
        )
        steps = essay_steps(member.user, Essays(*find_analysed(member, self.question.pk)))
        undone = [step for step in steps if not step.is_done]
        return {step.key: step.left for step in undone if step.left or step == undone[0]}

    def sheet(self):
        """By student, their card on the sheet."""
        self.open("essays")
        run_queued_jobs()
        return {one.h3.text: one for one in self.open("look-over-essays").select(".sheet-essay")}

    def look_over(self, cards, out=(), **more):
        """Confirm these cards, as if they had been on screen."""
        shown = [card.select_one("[name=shown]")["value"] for card in cards]
        return self.post("look-over-essays", shown=shown, out=[*map(self.answer, out)], **more)

    def post(self, name, /, *route, **form):
        return self.client.post(question_url(name, self.question, *route), form, headers=HTMX)

    def post_to_course(self, path, **form):
        self.client.post(f"/courses/{self.question.assessment.course_id}/{path}", form)

    def cluster(self, word):
        return next(
            card for card in self.open("question").select(".cluster") if word in card.h3.text
        )

    def name(self, word, name, points):
        response = submit(self.client, self.cluster(word).form, name=name, points=points)
        assert response.status_code == 200, response.content
        return Argument.objects.last().pk

    def write(self, name, points, **details):
        response = self.post("name-cluster", name=name, points=points, **details)
        assert response.status_code == 200, response.content
        return Argument.objects.last().pk

    def edit(self, argument, **changes):
        form = self.open("argument", argument).select_one(".argument-fields")
        return submit(self.client, form, **changes)

    def confirm_shown(self, argument):
        form = self.open("argument", argument).select_one("#confirm-shown").parent
        submit(self.client, form, verdict="confirm")

    def line(self, argument, student):
        lines = self.open("argument", argument).select("section:not(#unlikely) > .line")
        return next(line for line in lines if line.select_one(".who").text == student)

    def decide(self, argument, student, verdict):
        return html(submit(self.client, self.line(argument, student).form, verdict=verdict))

    def answer(self, student):
        return self.question.answers.get(student__key=student).pk

    def passage(self, student, text):
        answer = self.question.answers.get(student__key=student)
        start = answer.text.index(text)
        return f"{answer.pk}-{start}-{start + len(text)}"

    def confirm(self, argument, student, text):
        passages = self.passage(student, text)
        route = self.answer(student), argument
        return html(self.post("decide-in-essay", *route, passages=passages, verdict="confirm"))

    def row(self, student):
        return exported(self.client, self.question.assessment)[student]

    def totals(self):
        rows = exported(self.client, self.question.assessment)
        return {student: row["Total"] for student, row in rows.items() if row["Total"]}
