"""The tool's placements in Canvas, for dynamic registration and for a pasted JSON key."""

from typing import Any

from lti.lms.canvas.members import SECTION_FIELDS
from lti.protocol.addresses import DESCRIPTION, TITLE, Addresses
from lti.protocol.services import GRADE_SCOPES, ROSTER_SCOPES

_PREFIX = "https://canvas.instructure.com/lti/"
_CUSTOM = {
    "canvas_user_id": "$Canvas.user.id",
    "canvas_assignment_id": "$Canvas.assignment.id",
    **SECTION_FIELDS,
}
_PLACEMENTS = [
    ("course_navigation", "LtiResourceLinkRequest", TITLE),
    ("assignment_menu", "LtiResourceLinkRequest", f"Grade with {TITLE}"),
    ("quiz_menu", "LtiResourceLinkRequest", f"Grade with {TITLE}"),
    ("link_selection", "LtiDeepLinkingRequest", TITLE),
]


def registration_extras(tool: Addresses) -> dict[str, Any]:
    return {
        # The default is anonymous, which leaves nothing to match a file's rows by.
        f"{_PREFIX}privacy_level": "public",
        "custom_parameters": _CUSTOM,
        "messages": [
            {
                "type": message,
                "placements": [placement],
                "label": label,
                "target_link_uri": tool.launch,
            }
            for placement, message, label in _PLACEMENTS
        ],
    }


def developer_key(tool: Addresses) -> dict[str, Any]:
    placements = [
        {
            "placement": placement,
            "message_type": message,
            "target_link_uri": tool.launch,
            "text": label,
            "enabled": True,
        }
        for placement, message, label in _PLACEMENTS
    ]
    return {
        "title": TITLE,
        "description": DESCRIPTION,
        "oidc_initiation_url": tool.login,
        "target_link_uri": tool.launch,
        "public_jwk_url": tool.keyset,
        "scopes": [*ROSTER_SCOPES, *GRADE_SCOPES],
        "custom_fields": _CUSTOM,
        "extensions": [
            {
                "domain": tool.domain,
                "tool_id": TITLE,
                "platform": "canvas.instructure.com",
                "privacy_level": "public",
                "settings": {"text": TITLE, "placements": placements},
            }
        ],
    }
