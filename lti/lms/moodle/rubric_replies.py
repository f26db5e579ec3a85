"""What is read of Moodle's rubrics and marking guides, by Moodle's own names."""

from essaygrade.core.shapes import Id, Many, Maybe, Number, NumberOrNone, Shape, Text


class _Level(Shape):
    id: Id
    score: Number
    definition: Text = ""


class _RubricCriterion(Shape):
    id: Id
    description: Text = ""
    levels: Many[_Level] = []


class _Rubric(Shape):
    rubric_criteria: Many[_RubricCriterion] = []


class _GuideCriterion(Shape):
    id: Id
    shortname: Text
    description: Text = ""
    descriptionmarkers: Text = ""
    maxscore: Number


class _Guide(Shape):
    guide_criteria: Many[_GuideCriterion] = []


class Definition(Shape):
    id: Id = ""
    method: Text
    status: int | None = None
    rubric: Maybe[_Rubric] = None
    guide: Maybe[_Guide] = None


class _GradingArea(Shape):
    activemethod: Text = ""
    definitions: Many[Definition] = []


class GradingAreas(Shape):
    areas: list[_GradingArea]


class RubricOptions(Shape):
    """From essaygrade's plugin."""

    lockzeropoints: bool


class FormFilling(Shape):
    criterionid: Id
    levelid: Id | None = None
    score: NumberOrNone = None
    remark: Text = ""


class _FilledForm(Shape):
    criteria: Many[FormFilling] = []


class _GradingInstance(Shape):
    itemid: Id
    """The ID of an attempt's grade."""
    timemodified: int
    rubric: Maybe[_FilledForm] = None
    guide: Maybe[_FilledForm] = None


class GradingInstances(Shape):
    instances: list[_GradingInstance]
