"""Routes for grading essays."""

from django.urls import path

from essaygrade.grading.essays.views import arguments, board, matrix, reader, second_stage, sheet

question = [
    path("clusters/<int:cluster_id>", board.cluster_members, name="cluster"),
    path("clusters/<int:cluster_id>/dismiss", board.dismiss, name="dismiss-cluster"),
    path("clusters/done", board.finish, name="finish-naming"),
    path("recluster", board.recluster, name="recluster"),
    path("sentence-reading", second_stage.status, name="sentence-reading"),
    path("arguments/", board.name_cluster, name="name-cluster"),
    path("arguments/<int:argument_id>", arguments.argument, name="argument"),
    path("arguments/<int:argument_id>/decide", arguments.decide, name="decide"),
    path("arguments/<int:argument_id>/leave", arguments.leave, name="leave-argument"),
    path("arguments/<int:argument_id>/edit", arguments.edit, name="edit-argument"),
    path("arguments/<int:argument_id>/merge", arguments.merge, name="merge-argument"),
    path("arguments/<int:argument_id>/move", arguments.move, name="move-passages"),
    path("arguments/<int:argument_id>/delete", arguments.delete, name="delete-argument"),
    path("essays/", matrix.essay_list, name="essays"),
    path("essays/mark", sheet.mark_unseen, name="mark-essays"),
    path("essays/look-over", sheet.look_over, name="look-over-essays"),
    path("essays/look-over/credit", sheet.credit, name="credit-on-sheet"),
    path("essays/next", reader.next_essay, name="next-essay"),
    path("essays/<int:answer_id>", reader.essay, name="essay"),
    path("essays/<int:answer_id>/arguments", reader.name_sentence, name="name-sentence"),
    path("essays/<int:answer_id>/confirm", reader.confirm_all, name="confirm-in-essay"),
    path("essays/<int:answer_id>/comment", reader.comment, name="comment"),
    path("essays/<int:answer_id>/remarks", reader.remarks, name="remarks"),
    path("essays/<int:answer_id>/mark", reader.mark, name="mark-essay"),
    path("essays/<int:answer_id>/decide/<int:argument_id>", reader.decide, name="decide-in-essay"),
    path("essays/<int:answer_id>/cell/<int:argument_id>", matrix.cell, name="cell"),
]
