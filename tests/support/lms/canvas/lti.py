"""Where Canvas departs from a plain LTI platform: app/controllers/lti/ims/."""

import hashlib
import uuid
from dataclasses import dataclass, field
from datetime import datetime

from ..advantage import timestamp
from ..messages import Refusal, with_query
from ..platform import Platform
from ..records import (
    LTI,
    MEMBERSHIP,
    PLATFORM_CONFIGURATION,
    ROSTER,
    TOOL_CONFIGURATION,
    Launch,
    LineItem,
)

CANVAS = "https://canvas.instructure.com/lti/"
VOCABULARY = "http://purl.imsglobal.org/vocab/lis/v2"
NAMES = ("name", "given_name", "family_name")
DISCLOSED = {"public": (*NAMES, "email"), "name_only": NAMES, "email_only": ("email",)}


@dataclass
class Install:
    privacy: str = "public"
    placements: dict = field(default_factory=dict)  # name: (target link or None, custom fields)


class CanvasLti(Platform):
    PRODUCT = "canvas"
    CONFIGURATION_PATH = "/api/lti/security/openid-configuration"
    REGISTRATION_PATH = "/api/lti/registrations"
    AUTH_PATH = "/api/lti/authorize_redirect"
    KEYS_PATH = "/api/lti/security/jwks"
    TOKEN_PATH = "/login/oauth2/token"
    MEMBERS_PATH = "/api/lti/courses/:course_id/names_and_roles"
    LINE_ITEMS_PATH = "/api/lti/courses/:course_id/line_items"
    LINE_ITEM_PATH = f"{LINE_ITEMS_PATH}/:item_id"
    ROLES = Platform.ROLES | {
        "designer": [f"{MEMBERSHIP}#ContentDeveloper"],
        "observer": [f"{MEMBERSHIP}#Mentor"],
        "test_student": [
            f"{MEMBERSHIP}#Learner",
            "http://purl.imsglobal.org/vocab/lti/system/person#TestUser",
        ],
    }
    id_token_lifetime = 3600
    registration_names_deployment = False  # only the newest versions do
    # The menus link with assignments[], but external_tools_controller.rb reads assignment_id.
    menus_name_assignment = False
    says_concluded = True  # older versions answer 404

    def __init__(self, issuer, **options):
        super().__init__(issuer, **options)
        self.admins = set()
        self.installs = {}  # Tool: Install
        self.columns = {}  # LineItem: the Assignment that Canvas made for it

    def lti_id(self, kind, id):
        digest = hashlib.sha1(f"{self.url}/{kind}/{id}".encode()).hexdigest()
        forms = {"user": str(uuid.UUID(digest[:32])), "deployment": f"{id}:{digest}"}
        return forms.get(kind, digest)

    # Registration

    def install(self, config):
        """As an administrator pastes the tool's JSON configuration."""
        assert config["title"] and config["description"]
        [extension] = [e for e in config["extensions"] if e["platform"] == "canvas.instructure.com"]
        jwks = config.get("public_jwk_url") or (lambda: {"keys": [config["public_jwk"]]})
        urls = config["oidc_initiation_url"], config["target_link_uri"], jwks
        tool = self.add_tool(*urls, config["scopes"], config.get("custom_fields"), config=config)
        placements = {
            each["placement"]: (each.get("target_link_uri"), each.get("custom_fields", {}))
            for each in extension["settings"]["placements"]
        }
        self.installs[tool] = Install(extension.get("privacy_level", "anonymous"), placements)
        return tool

    def registration_params(self):
        params = super().registration_params()
        url, token = params["openid_configuration"], params["registration_token"]
        return params | {"openid_configuration": with_query(url, registration_token=token)}

    def openid_configuration(self, request):
        # The source reads the query, the documentation asks for the header: demand both.
        token = request.query.get("registration_token")
        if token not in self.registration_tokens or request.bearer != token:
            raise Refusal(401, {"error": "Access token missing"})
        config = super().openid_configuration(request)
        config[PLATFORM_CONFIGURATION] |= {
            f"{CANVAS}account_name": self.name,
            f"{CANVAS}account_lti_guid": f"{self.lti_id('account', 1)}:canvas-lms",
            f"{CANVAS}account_domain": self.host,
        }
        return config | {"authorization_server": self.sso_url.partition("://")[2]}

    def registration_problems(self, config):
        given = config.keys() | config[TOOL_CONFIGURATION].keys()
        missing = {"client_name", "scope", "domain", "messages", "claims"} - given
        return super().registration_problems(config) + [f"{name} is required" for name in missing]

    def registration_reply(self, tool):
        details = tool.config[TOOL_CONFIGURATION]
        placements = {
            name.removeprefix(CANVAS): (m.get("target_link_uri"), m.get("custom_parameters", {}))
            for m in details["messages"]
            for name in m.get("placements", [])
        }
        privacy = details.get(f"{CANVAS}privacy_level", "anonymous")
        self.installs[tool] = Install(privacy, placements)
        extra = {"deployment_id": tool.deployment_id} if self.registration_names_deployment else {}
        return tool.config | {"client_id": tool.client_id} | extra

    def token_audiences(self):
        return [*super().token_audiences(), self.sso_url.partition("://")[2]]

    # Launch

    def login(self, person, course, placement="course_navigation", *args, **kwargs):
        self.signed_in = person
        return super().login(person, course, placement, *args, **kwargs)

    def _placement(self, launch):
        install = self.installs.get(launch.tool)
        if not (install and launch.placement):
            return launch.tool.launch_url, {}
        assert launch.placement in install.placements, f"The tool has no {launch.placement}"
        target, custom = install.placements[launch.placement]
        return target or launch.tool.launch_url, custom

    def login_params(self, launch, hint):
        return super().login_params(launch, hint) | {
            "target_link_uri": self._placement(launch)[0],
            "deployment_id": launch.tool.deployment_id,
            "canvas_environment": "prod",
            "canvas_region": "us-east-1",
            "lti_storage_target": "post_message_forwarding",
        }

    def identity(self, tool, person):
        disclosed = DISCLOSED.get(self.installs.get(tool, Install()).privacy, ())
        return {name: getattr(person, name) for name in disclosed}

    def variables(self, launch):
        known = {"$Canvas.user.id": launch.person.id, "$Canvas.course.id": launch.course.id}
        # Names and Roles, which has no placement, expands only a short list of variables.
        if launch.placement:
            known |= {"$Canvas.api.domain": self.host, "$Canvas.api.baseUrl": self.url}
        if launch.resource and self.menus_name_assignment:
            assignment = getattr(launch.resource, "assignment", launch.resource)
            known["$Canvas.assignment.id"] = assignment.id
        return super().variables(launch) | known

    def custom(self, launch):
        known, fields = self.variables(launch), launch.tool.custom | self._placement(launch)[1]
        return {name: str(known.get(value, value)) for name, value in fields.items()}

    def claims(self, launch):
        claims = super().claims(launch)
        # Institution roles come from every course: lib/lti/substitutions_helper.rb.
        anywhere = {course.roles.get(launch.person) for course in self.courses}
        institution = {
            "Instructor": anywhere & {"teacher", "ta", "designer"},
            "Student": anywhere & {"student", "test_student"},
            "Administrator": launch.person in self.admins,
        }
        roles = [f"{VOCABULARY}/institution/person#{r}" for r, held in institution.items() if held]
        roles += [*claims[f"{LTI}roles"], f"{VOCABULARY}/system/person#User"]
        return claims | {
            "azp": launch.tool.client_id,
            f"{LTI}roles": sorted(roles),
            f"{LTI}target_link_uri": self._placement(launch)[0],
            "https://www.instructure.com/placement": launch.placement,
        }

    # Services

    def member(self, request, tool, course, person):
        member = super().member(request, tool, course, person)
        if "rlid" not in request.query:
            return member
        if request.query["rlid"] != course.context_id:
            raise _refusal(400, "Tool does not have access to rlid or rlid does not exist")
        custom = self.custom(Launch(tool, person, course, None, None, {}))
        message = {f"{LTI}message_type": "LtiResourceLinkRequest", f"{LTI}custom": custom}
        return member | {"message": [message]}

    def admit(self, request, course_id, *any_of):
        """concerns/gradebook_services.rb closes the columns at the term's end, even to reading."""
        tool, course = super().admit(request, course_id, *any_of)
        if course in self.concluded and ROSTER not in any_of:
            said = "This course has concluded. AGS requests will no longer be accepted."
            raise _refusal(422, said) if self.says_concluded else Refusal(404, {"errors": []})
        return tool, course

    def copy_column(self, item, course):
        """As a course's copy does: app/models/importers/assignment_importer.rb. No grade comes."""
        copy, old = (
            LineItem(self.next_id(), item.tool, course, dict(item.fields)),
            self.columns[item],
        )
        course.line_items.append(copy)
        self.line_item_created(copy)
        for name in ("assignment_group", "omit_from_final_grade", "post_manually", "published"):
            setattr(self.columns[copy], name, getattr(old, name))
        return self.columns[copy]

    def line_item_created(self, item):
        label, points = item.fields["label"], item.fields["scoreMaximum"]
        settings = {"points": points, "submission_types": ["none"]}
        self.columns[item] = self.add_assignment(item.course, label, **settings)

    def one_line_item(self, request, course_id, item_id):
        reply = super().one_line_item(request, course_id, item_id)
        for item, column in list(self.columns.items()):
            if item not in item.course.line_items:
                # With every grade in it, even those that no result shows.
                self.assignments.remove(self.columns.pop(item))
            elif request.method == "PUT" and str(item.id) == item_id:
                column.name, column.points = item.fields["label"], item.fields["scoreMaximum"]
        return reply

    def scored_student(self, course, user_id):
        for person, role in course.roles.items():
            if role in ("student", "test_student") and user_id in (person.sub, str(person.id)):
                return person
        raise _refusal(422, "User not found in course or is not a student")

    def accept_score(self, item, person, score):
        column, options = self.columns[item], score.get(f"{CANVAS}submission", {})
        submission, last = column[person], item.scores.get(person)
        given, maximum = score.get("scoreGiven"), score.get("scoreMaximum")
        clears = given is None or score["gradingProgress"] not in ("FullyGraded", "PendingManual")
        is_new = options.get("new_submission", True) and options.get("submission_type") != "none"
        if last and timestamp(score) < timestamp(last):
            raise _refusal(400, "Provided timestamp before last updated timestamp")
        if not clears and (not maximum or given < 0):
            raise _refusal(422, "ScoreMaximum not supplied, or ScoreGiven below 0")
        if is_new and 0 <= column.allowed_attempts <= len(submission.attempts):
            raise _refusal(422, "The maximum number of allowed attempts has been reached")
        if not column.published:
            raise _refusal(422, "This assignment is still unpublished")
        if submission.locked:
            raise _refusal(422, "This assignment is in a closed grading period for this student")

        if is_new and score["activityProgress"] != "Initialized":
            at = score.get("submission", {}).get("submittedAt") or options.get("submitted_at")
            column.hand_in(person, "external_tool", at and datetime.fromisoformat(at))
        yields = options.get("prioritize_non_tool_grade") and submission.score is not None
        if not options.get("preserve_score") and (clears or not yields):
            share = None if clears else given / maximum
            if share and column.grading_type == "pass_fail":
                share = 1
            submission.set_score(share and round(share * column.points, 10), grader_id=-1)
            column.grade_writes[person] += 1
        if score.get("comment"):
            column.comment(person, score["comment"])
        comment = score.get("comment", (submission.result or {}).get("comment"))
        submission.result = {"resultScore": given, "resultMaximum": maximum, "comment": comment}
        return {"resultUrl": f"{self.line_item_json(item)['id']}/results/{person.id}"}

    def result(self, item, person):
        return super().result(item, person) | self.columns[item][person].result


def _refusal(status, message):
    kind = "bad_request" if status == 400 else "unprocessable_entity"
    return Refusal(status, {"errors": {"type": kind, "message": message}})
