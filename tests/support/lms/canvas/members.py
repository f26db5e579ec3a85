"""Sections and deployments in Canvas: lib/lti/substitutions_helper.rb."""

import json


class Members:
    def __init__(self, *args, **options):
        super().__init__(*args, **options)
        self.section_members = {}  # (course, name): people. Anyone else is in the default section.
        self.limited = set()  # people whose every enrolment is limited to its section

    def put_in_section(self, course, name, *people):
        self.section_members.setdefault((course, name), []).extend(people)

    def reinstall(self):
        """The app is added again: the same key, and a new deployment."""
        self.tool.deployment_id = self.lti_id("deployment", self.next_id())

    def variables(self, launch):
        own = {
            number: name
            for number, ((course, name), people) in enumerate(self.section_members.items(), 2)
            if course is launch.course and launch.person in people
        } or {1: launch.course.title}
        return super().variables(launch) | {
            "$Canvas.course.sectionIds": ",".join(map(str, own)),
            "$Canvas.course.sectionRestricted": json.dumps(launch.person in self.limited),
            "$com.instructure.User.sectionNames": json.dumps(list(own.values())),
        }
