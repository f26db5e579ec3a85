"""Moodle's reports give typed HTML as plain text, which is still the same answer."""

import pytest

from essaygrade.answers.readers import html_text
from essaygrade.answers.versions import is_flattened


@pytest.mark.parametrize(
    ("html", "report"),
    [
        ("<ol><li>Heat</li><li>Light</li></ol>", "\t* Heat\n\t* Light"),
        ("<p>1. Heat</p><p>2. Light</p>", "1. Heat 2. Light"),
        ("<table><tr><th>Ice</th><td><p>0.9</p><p>g</p></td></tr></table>", "\t\tICE\n0.9\ng"),
        ("10<sup>-3</sup> x<sup>a+b</sup> (v<sub>max</sub>)", "10-3 xa+b (vmax)"),
        ('<p>See</p><p><a href="https://x.org">Data</a></p>', "See\n\nData"),
        ("It <del>is</del> rises", "It i\u0336s\u0336 rises"),
    ],
)
def test_a_report_is_the_same_answer_unless_its_words_differ(html, report):
    assert is_flattened(report, html_text(html))
    assert not is_flattened(f"{report} not", html_text(html))
    assert not is_flattened(report, html_text(f"{html} not"))
