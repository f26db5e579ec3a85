import json
from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand, CommandParser

from essaygrade.answers.management.reading_options import add_reading_options, read_as_asked
from essaygrade.answers.points import format_points
from essaygrade.answers.readers import Repeats


class Command(BaseCommand):
    help = "Show the answers that a table, ZIP, folder or document holds. Stores nothing."
    requires_system_checks = []

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path)
        parser.add_argument(
            "--json", action="store_true", help="print each answer's student, question and text"
        )
        add_reading_options(parser)

    def handle(self, *args: Any, **options: Any) -> None:
        repeats = Repeats(options["repeats"])
        records = read_as_asked(options["file"], options)
        for warning in records.warnings:
            self.stderr.write(warning, self.style.WARNING)

        if options["json"]:
            names = {question.key: question.name for question in records.questions}
            answers = [
                {"student": one.student.key, "question": names[one.question_key], "text": one.text}
                | ({"attempt": one.attempt} if repeats.keeps_all else {})
                for one in records.answers
                # "" would say that the answer is blank.
                if one.text or one.is_blank
            ]
            self.stdout.write(json.dumps(answers, indent=1))
            return
        for question in records.questions:
            given = [one for one in records.answers if one.question_key == question.key]
            unreadable = sum(not one.is_readable for one in given)
            self.stdout.write(
                f"{question.label}: {question.kind.label.lower()}, out of "
                f"{format_points(question.max_points)}; answers: {len(given)}, blank: "
                f"{sum(one.is_blank for one in given)}"
                f"{f', unreadable: {unreadable}' if unreadable else ''}. "
                f"{' '.join(question.text.split())[:60]}"
            )
