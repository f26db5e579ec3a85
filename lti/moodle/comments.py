from django.utils.html import linebreaks


def comment_html(text: str) -> str:
    """Moodle's worksheets strip the tags, so each break has white space as well."""
    return text and linebreaks(text, autoescape=True).replace("<br>", "<br>\n")
