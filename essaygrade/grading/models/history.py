"""What graders did. Undo, conflicts and an answer's history are all read from here."""

from django.core.serializers.json import DjangoJSONEncoder
from django.db import models
from django.utils.translation import gettext_lazy as _

from essaygrade.answers.models import Question
from essaygrade.courses.models import User


class ActionKind(models.TextChoices):
    MARK = "mark", _("Mark an answer")
    MARK_GROUP = "mark_group", _("Mark several answers")
    ACCEPT = "accept", _("Accept predictions")
    LOOK_OVER = "look_over", _("Look over marks")
    SET_UP = "set_up", _("Set up the question")
    AUDIT = "audit", _("Read in an audit")
    IMPORT_MARKS = "import_marks", _("Import marks")
    DECIDE = "decide", _("Decide on passages")
    COMMENT = "comment", _("Comment")
    PLACE = "place", _("Move answers")
    CREATE_ARGUMENT = "create_argument", _("Create an argument")
    ADD_EXAMPLES = "add_examples", _("Add a cluster to an argument")
    DISMISS = "dismiss", _("Dismiss a cluster")
    BRING_BACK = "bring_back", _("Bring a cluster back")
    FINISH_NAMING = "finish_naming", _("Finish naming")
    LEAVE_ARGUMENT = "leave_argument", _("Leave an argument's other suggestions")
    CHANGE_ARGUMENT = "change_argument", _("Change an argument")
    DELETE_ARGUMENT = "delete_argument", _("Delete an argument")
    MERGE = "merge", _("Merge arguments")
    SPLIT = "split", _("Split an argument")
    MOVE = "move", _("Move passages")
    CREATE_ITEM = "create_item", _("Create a rubric item")
    CHANGE_ITEM = "change_item", _("Change a rubric item")
    DELETE_ITEM = "delete_item", _("Delete a rubric item")
    SPLIT_REFERENCE = "split_reference", _("Split a reference answer into rubric items")
    RATE = "rate", _("Rate on a criterion")
    CHANGE_CRITERIA = "change_criteria", _("Change the criteria")
    COPY_RUBRIC = "copy_rubric", _("Copy a rubric")
    CHANGE_QUESTION = "change_question", _("Change the question's settings")
    UNDO = "undo", _("Undo")


class Action(models.Model):
    """One thing that a grader did. It ties together all the rows that this added or changed."""

    question = models.ForeignKey(Question, models.CASCADE, related_name="actions")
    actor = models.ForeignKey(User, models.PROTECT, related_name="+")
    kind = models.CharField(max_length=30, choices=ActionKind)
    details = models.JSONField(default=dict, encoder=DjangoJSONEncoder)
    at = models.DateTimeField(auto_now_add=True)
    page = models.CharField(max_length=32, blank=True, help_text="Tells two open tabs apart.")
    can_be_undone = models.BooleanField(default=False)
    undone_by = models.OneToOneField("self", models.CASCADE, null=True, related_name="undid")
    redid = models.OneToOneField(
        "self", models.CASCADE, null=True, related_name="redone_by", help_text="An undo."
    )

    has_changes = False
    touched: frozenset[type[models.Model]] = frozenset()
    """While it is being made, the kinds of rows that it has added or retired."""

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return f"{self.kind} on question {self.question_id}"

    @property
    def description(self) -> str:
        kind = str(self.get_kind_display())
        return f"{kind} ({self.details['name']})" if "name" in self.details else kind


class Edit(models.Model):
    """A change in place to an argument, a rubric item or the question."""

    action = models.ForeignKey(Action, models.CASCADE, related_name="edits")
    model = models.CharField(max_length=50)
    row_id = models.BigIntegerField()
    before = models.JSONField(encoder=DjangoJSONEncoder, help_text="The fields that changed.")
    after = models.JSONField(encoder=DjangoJSONEncoder)

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return f"edit of {self.model} {self.row_id}"
