"""Routes for grading short answers."""

from django.urls import path

from essaygrade.grading.views import consistency, guided, short_answers, short_rubric

question = [
    path("groups/<int:number>", short_answers.whole_group, name="group"),
    path("groups/<int:number>/mark", short_answers.mark, name="mark-short"),
    path("groups/others", short_answers.other_groups, name="other-groups"),
    path("groups/move", short_answers.move, name="move-answers"),
    path("groups/regroup", short_answers.regroup, name="regroup"),
    path("groups/second-stage", short_answers.second_stage, name="second-stage"),
    path("guided/", guided.guided, name="guided"),
    path("guided/mark", guided.mark, name="mark-guided"),
    path("guided/accept", guided.accept, name="accept-predictions"),
    path("rubric/", short_rubric.rubric, name="rubric"),
    path("rubric/add", short_rubric.add_item, name="add-item"),
    path("rubric/change", short_rubric.change_item, name="change-item"),
    path("rubric/scoring", short_rubric.scoring, name="short-scoring"),
    path("rubric/references", short_rubric.references, name="short-references"),
    path("rubric/split", short_rubric.split, name="split-reference"),
    path("rubric/predicted", short_answers.predicted_items, name="predicted-items"),
    path("consistency/", consistency.flags, name="flags"),
    path("consistency/mark", consistency.mark, name="mark-flagged"),
]
