"""The codebook and adjudication, through their pages."""

import pytest

from tests.support.clients.pages import HTMX, form_values, html, submit, text_of
from tests.support.samples.research import AIR, SHOPS, by_keywords, dataset_url, essay_with, gold_of

LUNGS = "Polluted air gives lung disease."


def in_other_words(sentence):
    return ["Smog" if label == AIR else label for label in by_keywords(sentence)]


@pytest.fixture
def split(desk):
    """The second annotator has their own name for one argument."""
    desk.submit_all(1).submit_all(2, in_other_words).sync()
    return desk


@pytest.fixture
def post(researcher, project):
    """Post about a label, and return the notices that follow."""

    def post(route, label, **form):
        url = dataset_url(route, project.dataset, project.labels.get(name=label).pk)
        return " ".join(
            map(text_of, html(researcher.post(url, form, follow=True)).select(".notice"))
        )

    return post


def cases(client, project, query=""):
    return html(client.get(dataset_url("adjudication", project.dataset) + query)).select(".case")


def case_of(client, project, text, query="?show=all"):
    return next(one for one in cases(client, project, query) if text_of(one.mark) == text)


def figures(client, project):
    page = html(client.get(dataset_url("annotation", project.dataset)))
    return [text_of(one) for one in page.select(".figures dd")]


def test_a_merge_settles_disagreements_and_holds_over_syncs(split, project, post, researcher):
    assert figures(researcher, project)[:3] == ["4 of 4", "3", "1"]
    post("merge-label", "Smog", into=project.labels.get(name=AIR).pk)
    split.submit(2, essay_with(project, "trombone"), lambda _: ["smog"], updated_at="later")
    split.submit(1, essay_with(project, "trombone"), lambda _: [AIR], updated_at="later")
    split.sync()
    assert figures(researcher, project) == ["4 of 4", "0", "4", "1.000"]
    assert {label.name for label in project.labels.all()} == {AIR, SHOPS}


def test_a_merge_or_a_drop_can_be_taken_back(split, project, post, researcher):
    before = gold_of(project)
    post("merge-label", "Smog", into=project.labels.get(name=AIR).pk)
    post("drop-label", SHOPS)
    split.sync()
    assert set().union(*gold_of(project).values()) == {AIR}
    for text in ("Smog", SHOPS):
        researcher.post(
            dataset_url("restore-label", project.dataset, project.spellings.get(text=text).pk)
        )
    assert gold_of(project) == before


def test_a_renamed_label_keeps_its_old_uses(agreed, desk, post):
    post("label", AIR, name="Bad air", description="Exhaust harms <b>health</b>.")
    desk.sync()
    assert gold_of(agreed)[LUNGS] == {"Bad air"}
    assert "already means the label “Bad air”" in post("label", SHOPS, name=AIR.upper())
    assert "other than “(none)”" in post("label", SHOPS, name="(None)")
    post("label", "Bad air", name=AIR)
    assert gold_of(agreed)[LUNGS] == {AIR}


def test_labels_nest_one_level_deep(split, project, post):
    air, smog = (project.labels.get(name=name).pk for name in (AIR, "Smog"))
    post("label", "Smog", name="Smog", parent=air)
    assert "one level deep" in post("label", SHOPS, name=SHOPS, parent=smog)
    assert "one level deep" in post(
        "label", AIR, name=AIR, parent=project.labels.get(name=SHOPS).pk
    )
    post("merge-label", AIR, into=smog)
    assert project.labels.get(name="Smog").parent is None


def test_the_codebook_gives_each_labels_kappa(split, project, researcher):
    rows = html(researcher.get(dataset_url("codebook", project.dataset))).select("tbody tr")
    kappas = {text_of(row.a): text_of(row.select("td")[-1]) for row in rows}
    assert kappas == {AIR: "0.00", "Smog": "0.00", SHOPS: "1.00"}


def test_a_decision_is_recorded_and_can_be_taken_back(split, project, researcher):
    case = case_of(researcher, project, LUNGS, "")
    assert [text_of(one) for one in case.select("th")] == ["Gold", "ann@lab.test", "bo@lab.test"]
    taken = html(submit(researcher, case, taking=case.select("[name=taking]")[1]["value"])).form
    assert (gold_of(project)[LUNGS], len(cases(researcher, project))) == ({"Smog"}, 2)
    extended = html(submit(researcher, taken, another=project.labels.get(name=SHOPS).pk)).form
    split.sync()
    assert gold_of(project)[LUNGS] == {"Smog", SHOPS}
    submit(researcher, extended, reopen="1")
    assert gold_of(project)[LUNGS] is None


def test_gold_can_be_no_label_and_can_overrule_everyone(agreed, researcher):
    submit(researcher, case_of(researcher, agreed, LUNGS), labels=[])
    assert gold_of(agreed)[LUNGS] == set()


def test_a_decision_follows_a_merge_and_reopens_after_an_edit(split, project, post, researcher):
    case = case_of(researcher, project, LUNGS)
    submit(researcher, case, labels=[project.labels.get(name="Smog").pk])
    post("merge-label", "Smog", into=project.labels.get(name=AIR).pk)
    assert gold_of(project)[LUNGS] == {AIR}
    split.submit(1, essay_with(project, LUNGS), lambda _: [SHOPS], updated_at="later")
    split.sync()
    assert gold_of(project)[LUNGS] is None
    assert "changed after this was decided" in text_of(case_of(researcher, project, LUNGS))


def test_taking_a_merge_back_reopens_what_was_decided_under_it(split, project, post, researcher):
    post("merge-label", "Smog", into=project.labels.get(name=AIR).pk)
    submit(researcher, case_of(researcher, project, LUNGS))
    smog = project.spellings.get(text="Smog")
    researcher.post(dataset_url("restore-label", project.dataset, smog.pk))
    assert gold_of(project)[LUNGS] is None


def test_nobody_decides_on_what_they_have_not_seen(split, project, researcher, teacher):
    case = case_of(researcher, project, LUNGS)
    submit(teacher, case, labels=[project.labels.get(name=AIR).pk])
    late = researcher.post(case["hx-post"], form_values(case), headers=HTMX)
    assert (late.status_code, gold_of(project)[LUNGS]) == (422, {AIR})


def test_an_edit_by_a_colleague_is_left_out_of_agreement(desk, project, researcher):
    desk.submit_all(1)
    for essay in project.essays.all():
        desk.submit(2, essay, updated_by=1)
    desk.sync()
    assert figures(researcher, project) == ["4 of 4", "0", "4", "–"]


def test_students_text_and_labels_stay_text(desk, project, researcher):
    desk.submit_all(1, lambda _: ["<i>x</i>"]).submit_all(2).sync()
    label = project.labels.get(name="<i>x</i>").pk
    for route in (["adjudication"], ["codebook"], ["label", label]):
        page = html(researcher.get(dataset_url(route[0], project.dataset, *route[1:])))
        assert not page.select("main b, main i")
        assert "&lt;i&gt;x&lt;/i&gt;" in str(page)
