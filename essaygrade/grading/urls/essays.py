"""Routes for grading essays."""

from django.urls import path

from essaygrade.grading.views import arguments, essays

question = [
    path("clusters/<int:cluster_id>", arguments.cluster_members, name="cluster"),
    path("arguments/", arguments.name_cluster, name="name-cluster"),
    path("arguments/<int:argument_id>", arguments.argument, name="argument"),
    path("arguments/<int:argument_id>/decide", arguments.decide, name="decide"),
    path("arguments/<int:argument_id>/edit", arguments.edit, name="edit-argument"),
    path("arguments/<int:argument_id>/delete", arguments.delete, name="delete-argument"),
    path("essays/", essays.essay_list, name="essays"),
    path("essays/mark", essays.mark_all, name="mark-essays"),
    path("essays/<int:answer_id>", essays.essay, name="essay"),
    path("essays/<int:answer_id>/arguments", essays.name_sentence, name="name-sentence"),
    path("essays/<int:answer_id>/mark", essays.mark, name="mark-essay"),
    path("essays/<int:answer_id>/decide/<int:argument_id>", essays.decide, name="decide-in-essay"),
]
