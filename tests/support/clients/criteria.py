"""Setting up criteria and rating essays on them, as the pages do."""

from essaygrade.grading.essays.marks import mark_essay
from tests.support.clients.pages import HTMX, form_values, html, question_url, submit
from tests.support.clients.school import answers_of


class CriteriaPage:
    def __init__(self, client, question):
        self.client, self.question = client, question
        self.page = html(client.get(question_url("criteria", question)))

    def add(self, name, scale):
        """`scale` maps levels to points, or is a maximum to type up to."""
        values = {"criteria": "n", "n-name": name}
        if isinstance(scale, dict):
            values["n-levels"] = [f"n{place}" for place in range(len(scale))]
            for row, (level, points) in zip(values["n-levels"], scale.items(), strict=True):
                values |= {f"{row}-name": level, f"{row}-points": points}
        else:
            values["n-points"] = scale
        return self.client.post(question_url("criteria", self.question), values, headers=HTMX)

    def change(self, named, more=None, **fields):
        """Save the whole form, with other values in the criterion's or level's row of this name."""
        form = self.page.select_one("#criteria-form")
        row = form.find("input", value=named)["name"].removesuffix("-name")
        changes = {f"{row}-{name}": value for name, value in fields.items()}
        values = form_values(form) | changes | (more or {})
        return self.client.post(form["hx-post"], values, headers=HTMX)

    def use_pulled(self):
        return submit(self.client, self.page.select_one("#pulled"))


def rate(client, answer, name, choice=None, **more):
    """`choice` is a level's name, or points to type."""
    criterion = answer.question.criteria.get(name=name, is_deleted=False)
    values = {"criterion": criterion.pk} | more
    if isinstance(choice, str):
        values["level_id"] = criterion.levels.filter(name=choice).last().pk
    elif choice is not None:
        values["points"] = choice
    return client.post(question_url("rate", answer.question, answer.pk), values, headers=HTMX)


def grade_by_rubric(school, assessment, person, chosen, **more):
    """`chosen` maps criteria to a choice, or to a choice and a remark."""
    answer = answers_of(assessment).get(student__people__subject=person.sub)
    for name, one in chosen.items():
        choice, remark = one if isinstance(one, tuple) else (one, "")
        response = rate(school.teacher, answer, name, choice, remark=remark)
        assert response.status_code == 200, response.text
    grader = school.ours.memberships.filter(role="instructor").first().user
    mark_essay(grader, answer.question, answer.pk, None, may_earn_nothing=True, **more)
