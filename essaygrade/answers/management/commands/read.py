import json
from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand, CommandError, CommandParser

from essaygrade.answers.points import format_points
from essaygrade.answers.readers import Repeats, UnreadableFile, read_file


class Command(BaseCommand):
    help = "Show the answers that a CSV or XLSX file holds. Stores nothing."
    requires_system_checks = []

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path)
        parser.add_argument(
            "--json", action="store_true", help="print each answer's student, question and text"
        )
        parser.add_argument(
            "--repeats",
            choices=Repeats.values,
            default=Repeats.REFUSE,
            help="which answer to keep when a student answers a question twice",
        )

    def handle(self, *args: Any, **options: Any) -> None:
        try:
            records = read_file(options["file"], Repeats(options["repeats"]))
        except UnreadableFile as error:
            raise CommandError(error, returncode=2) from error
        for warning in records.warnings:
            self.stderr.write(warning, self.style.WARNING)

        if options["json"]:
            names = {question.key: question.name for question in records.questions}
            answers = [
                {"student": one.student.key, "question": names[one.question_key], "text": one.text}
                for one in records.answers
            ]
            self.stdout.write(json.dumps(answers, indent=1))
            return
        for question in records.questions:
            texts = [one.text for one in records.answers if one.question_key == question.key]
            self.stdout.write(
                f"{question.label}: {question.kind.label.lower()}, out of "
                f"{format_points(question.max_points)}; answers: {len(texts)}, blank: "
                f"{texts.count('')}. {' '.join(question.text.split())[:60]}"
            )
