"""What was taken out of research on a site, to be taken out again after a restore over it."""

from dataclasses import dataclass

from annotation.models import Dataset, Exclusion, MaskedName, Pseudonym, Share
from annotation.researchers import name_researchers, set_researcher
from annotation.withdrawal.remasking import remask_course
from annotation.withdrawal.students import end_research, erase_copies, erase_excluded
from essaygrade.courses.models import Course, Event, LogEntry, Role, User


@dataclass(frozen=True)
class Withdrawals:
    exclusions: list[Exclusion]
    masked: list[MaskedName]
    withdrawn: set[str]
    shared: set[int]
    researchers: set[str]
    named: set[tuple[int, str]]
    """Each dataset with the username of each of its researchers."""

    @classmethod
    def gather(cls) -> "Withdrawals":
        return cls(
            list(Exclusion.objects.select_related("excluded_by")),
            list(MaskedName.objects.all()),
            set(Pseudonym.objects.filter(answer=None).values_list("code", flat=True)),
            set(Share.objects.values_list("question", flat=True)),
            set(User.objects.filter(is_researcher=True).values_list("username", flat=True)),
            set(Dataset.objects.values_list("pk", "researchers__username")),
        )

    def replay(self, course: Course, since: list[LogEntry]) -> None:
        """Withdraw again what was withdrawn from the course.

        `since` is what the course's log has and the backup's lacks.
        """
        if any(one.event == Event.RESEARCH_EXCLUDED for one in since):
            self._exclude(course)
        for entry in (one for one in self.masked if one.course_id == course.pk):
            course.masked_names.get_or_create(text=entry.text)
        copies = Pseudonym.objects.filter(answer__question__assessment__course=course)
        gone = self.withdrawn.intersection(copies.values_list("code", flat=True))
        erase_copies(Pseudonym.objects.filter(code__in=gone))
        erase_excluded(course)
        ended = _numbers(since, Event.RESEARCH_ENDED, "question") - self.shared
        for share in Share.objects.filter(question__in=ended):
            end_research(share)
        renamed = _numbers(since, Event.RESEARCHERS_NAMED, "dataset")
        for dataset in course.datasets.filter(pk__in=renamed):
            earlier = dataset.researchers.all()
            kept = [one for one in earlier if (dataset.pk, one.username) in self.named]
            name_researchers(None, dataset, kept)
        remask_course(course)

    def remove_researchers(self, since: list[LogEntry]) -> None:
        removed = User.objects.filter(pk__in=_numbers(since, Event.RESEARCHER_REMOVED, "account"))
        for user in removed.exclude(username__in=self.researchers):
            set_researcher(user, False)

    def _exclude(self, course: Course) -> None:
        instructor = course.memberships.filter(role=Role.INSTRUCTOR).first()
        for row in (one for one in self.exclusions if one.course_id == course.pk):
            by = User.objects.filter(username=row.excluded_by.username).first()
            by = by or (instructor.user if instructor else User.objects.earliest("pk"))
            student = course.students.filter(pk=row.student_id or 0).first()
            details = {"key": row.key, "name": row.name, "email": row.email, "student": student}
            if not course.exclusions.filter(**details).exists():
                course.exclusions.create(**details, people=row.people, excluded_by=by)


def _numbers(entries: list[LogEntry], event: Event, name: str) -> set[int]:
    return {one.numbers[name] for one in entries if one.event == event}
