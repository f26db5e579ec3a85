"""What a question says: to the student, and to its graders."""

import re
from urllib.parse import unquote

from bs4 import BeautifulSoup

from essaygrade.answers.readers import html_text
from lti.lms.moodle.plugin.replies import Question

_MOST_WORDS = 40
_LABEL = re.compile(r"^(?:(?:model|sample|correct|expected) )?answer\s*:\s*", re.I)
_ABOUT_MARKING = re.compile(
    r"\b(?:marks?|points?|pts?|credit|award|deduct|accept|look for|should|must|rubric|students?)\b"
    r"|\d\s*%",
    re.I,
)


def text_of(question: Question, *, has_blank: bool) -> str:
    """As it reads without the plugin, so that a file's question is recognised by its text."""
    page = BeautifulSoup(question.text, "html.parser")
    # Questions can differ in nothing but their picture.
    for image in page.select("img[src]"):
        name = unquote(re.split("[?#]", str(image["src"]))[0]).rpartition("/")[2][:80]
        image.replace_with(f"[{image.get('alt') or name}]")
    text = html_text(str(page))
    return re.sub("_{5,}", "_____", text, count=1) if has_blank else text


def references_and_note(question: Question, usual_words: float) -> tuple[tuple[str, ...], str]:
    """Information for graders is a reference if it reads as a model answer to a short question.

    That is one paragraph that says nothing of marking, where it and the class's usual answer are
    both short. Anything else is a note, which is shown and which no model reads.
    """
    accepted = tuple(dict.fromkeys(filter(None, question.accepted)))
    info = html_text(question.graderinfo).strip()
    answer = _LABEL.sub("", info)
    is_short = max(len(answer.split()), usual_words) <= _MOST_WORDS and "\n" not in answer
    if answer and is_short and not _ABOUT_MARKING.search(answer):
        return (*accepted, answer), ""
    return accepted, info
