"""Routes for grading short answers."""

from django.urls import path

from essaygrade.grading.short_answers.views import consistency, groups, guided, rubric, sheet

question = [
    path("groups/<int:number>", groups.whole_group, name="group"),
    path("groups/<int:number>/mark", groups.mark, name="mark-short"),
    path("groups/others", groups.other_groups, name="other-groups"),
    path("groups/move", groups.move, name="move-answers"),
    path("groups/regroup", groups.regroup, name="regroup"),
    path("groups/second-stage", groups.second_stage, name="second-stage"),
    path("guided/", guided.guided, name="guided"),
    path("guided/mark", guided.mark, name="mark-guided"),
    path("look-over/", sheet.sheet, name="look-over"),
    path("look-over/confirm", sheet.confirm, name="confirm-sheet"),
    path("look-over/accept", sheet.accept, name="accept-predictions"),
    path("rubric/", rubric.rubric, name="rubric"),
    path("rubric/add", rubric.add_item, name="add-item"),
    path("rubric/change", rubric.change_item, name="change-item"),
    path("rubric/scoring", rubric.scoring, name="short-scoring"),
    path("rubric/references", rubric.references, name="short-references"),
    path("rubric/split", rubric.split, name="split-reference"),
    path("rubric/predicted", groups.predicted_items, name="predicted-items"),
    path("consistency/", consistency.flags, name="flags"),
    path("consistency/mark", consistency.mark, name="mark-flagged"),
]
