"""An assignment's rubric: app/models/rubric_association.rb and rubric_assessment.rb."""

import zlib
from dataclasses import dataclass, field

from ..messages import Refusal


def _id(*names):
    return f"_{zlib.crc32(repr(names).encode())}"


@dataclass(eq=False)
class Rubric:
    criteria: dict  # name: {rating: points}
    use_for_grading: bool = True
    free_form: bool = False
    ranges: tuple = ()  # names of criteria
    unscored: tuple = ()
    assessments: dict = field(default_factory=dict)  # person: {criterion's id: its rating}
    writes: int = 0

    def json(self):
        rows = [
            {"id": _id(name), "description": name, "long_description": None}
            | {"points": float(max(ratings.values())), "criterion_use_range": name in self.ranges}
            | {"ignore_for_scoring": name in self.unscored}
            | {"ratings": [self._rating(name, one) for one in self._downwards(name)]}
            for name, ratings in self.criteria.items()
        ]
        flags = {"use_rubric_for_grading": self.use_for_grading}
        return {"rubric": rows, "free_form_criterion_comments": self.free_form} | flags

    def assess(self, assignment, person, given, by=None):
        """It replaces the whole assessment, of every member where a group shares its grade."""
        if not given.keys() & set(map(_id, self.criteria)):
            raise Refusal(400, {"message": "invalid rubric_assessment"})
        data, score = {}, 0
        for name in (name for name in self.criteria if _id(name) in given):
            told = given[_id(name)]
            points = float(told["points"])
            score += 0 if name in self.unscored else points
            rating = told.get("rating_id") or self._rating_for(name, points)
            data[_id(name)] = {
                "rating_id": rating,
                "points": points,
                "comments": told.get("comments"),
            }
        self.writes += 1
        for member in [person] if assignment.grade_individually else assignment.group_of(person):
            self.assessments[member] = data
            if self.use_for_grading and assignment[member].score != score:
                assignment.grade(member, score, by=by)

    def fill_by_hand(self, assignment, person, points):
        self.assess(
            assignment, person, {_id(name): {"points": one} for name, one in points.items()}
        )

    def shown(self, person):
        """By criterion: the rating, the points and the comment."""
        rows = {name: self.assessments[person][_id(name)] for name in self.criteria}
        ratings = {_id(name, one): one for name in self.criteria for one in self.criteria[name]}
        return {
            name: (ratings.get(row["rating_id"]), row["points"], row["comments"])
            for name, row in rows.items()
        }

    def _downwards(self, name):
        return sorted(self.criteria[name], key=self.criteria[name].get, reverse=True)

    def _rating(self, name, rating):
        points = float(self.criteria[name][rating])
        return {
            "id": _id(name, rating),
            "description": rating,
            "long_description": "",
            "points": points,
        }

    def _rating_for(self, name, points):
        for rating in reversed(self._downwards(name)):
            top = self.criteria[name][rating]
            if top == points or (name in self.ranges and top > points):
                return _id(name, rating)
        return None
