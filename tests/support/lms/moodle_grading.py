"""Moodle's rubrics and marking guides: grade/grading/form and lib/classes/grading_external.php."""

import time
from dataclasses import dataclass, field
from itertools import count

from .moodle_rest import Failure, flag, function, ids, warning

MANAGE = "moodle/grade:managegradingforms"
_ids = count(9000)


@dataclass(eq=False)
class Form:
    """`criteria` maps names to {level: score} for a rubric, and to a maximum for a guide."""

    criteria: dict
    lock_zero: bool = True
    is_draft: bool = False
    is_previewed: bool = True  # "Allow users to preview rubric"
    instances: dict = field(default_factory=dict)  # a grade's id: (time, {name: (choice, remark)})

    def __post_init__(self):
        self.id, self._ids = next(_ids), {}

    @property
    def method(self):
        return "rubric" if isinstance(next(iter(self.criteria.values())), dict) else "guide"

    def id_of(self, *names):
        return self._ids.setdefault(names, next(_ids))

    def fill(self, grade, chosen, maximum):
        """Keeps the filling, and returns the grade that it makes."""
        self.instances[grade.id] = int(time.time()), chosen
        if self.method == "guide":
            return (
                sum(score for score, _ in chosen.values()) / sum(self.criteria.values()) * maximum
            )
        score = sum(self.criteria[name][level] for name, (level, _) in chosen.items())
        low, high = (
            sum(pick(one.values()) for one in self.criteria.values()) for pick in (min, max)
        )
        if self.lock_zero:
            return max(0, score / high * maximum)
        return (score - low) / (high - low) * maximum

    def chosen_in(self, data):
        """What mod_assign_save_grade was sent."""
        names = {str(self.id_of(*key)): key[-1] for key in list(self._ids)}
        chosen = {}
        for criterion in data[self.method]["criteria"].values():
            filling = criterion["fillings"]["0"]
            if "criterionid" not in filling:
                raise Failure("invalidparameter", "Invalid parameter value detected")
            choice = names[filling["levelid"]] if "levelid" in filling else float(filling["score"])
            chosen[names[criterion["criterionid"]]] = choice, filling.get("remark")
        return chosen

    def definition(self):
        rows = [self._criterion(name, scale) for name, scale in self.criteria.items()]
        told = {"id": self.id, "method": self.method, "status": 10 if self.is_draft else 20}
        return told | {self.method: {f"{self.method}_criteria": rows}}

    def _criterion(self, name, scale):
        if self.method == "guide":
            texts = {"shortname": name, "description": "", "descriptionmarkers": "<b>Be fair.</b>"}
            return {"id": self.id_of(name), "maxscore": scale} | texts
        levels = [
            {"id": self.id_of(name, level), "score": score, "definition": level}
            for level, score in scale.items()
        ]
        return {"id": self.id_of(name), "description": name, "levels": levels}

    def filling(self, name, choice, remark):
        given = (
            {"score": choice} if self.method == "guide" else {"levelid": self.id_of(name, choice)}
        )
        return {"criterionid": self.id_of(name), "remark": remark} | given


class GradingFunctions:
    @function
    def core_grading_get_definitions(self, cmids: ids, areaname: str, activeonly: flag = 0):
        areas, warnings = [], []
        for cmid in cmids:
            form = self._form_of(cmid)
            if activeonly and not form:
                raise Failure("invalid_method_name", "core_grading/invalid_method_name")
            area = {"cmid": cmid, "areaname": areaname, "definitions": []}
            area["activemethod"] = getattr(form, "method", "checklist") if form else None
            if isinstance(form, Form) and (self.can(MANAGE) or form.is_previewed > form.is_draft):
                area["definitions"] = [form.definition()]
            elif isinstance(form, Form):
                message = f"Capability {MANAGE} required to preview definition"
                warnings.append(warning("module", cmid, 1, message))
            areas.append(area)
        return {"areas": areas, "warnings": warnings}

    @function
    def core_grading_get_gradingform_instances(self, definitionid: int, since: int = 0):
        forms = (one.rubric for one in self.assignments.values() if isinstance(one.rubric, Form))
        form = self.record({one.id: one for one in forms}, definitionid)
        self.require(MANAGE)
        instances = [
            {"itemid": item, "status": 1, "timemodified": at}
            | {
                form.method: {
                    "criteria": [form.filling(name, *one) for name, one in chosen.items()]
                }
            }
            for item, (at, chosen) in form.instances.items()
            if at >= since
        ]
        return {"instances": instances, "warnings": []}

    @function
    def local_essaygrade_get_rubric_options(self, cmid: int):
        self.require("mod/assign:grade")
        return {"lockzeropoints": self._form_of(cmid).lock_zero}

    def _form_of(self, cmid):
        return self.record({one.cmid: one for one in self.assignments.values()}, cmid).rubric
