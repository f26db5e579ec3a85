"""HTML and Markdown keep their meaning as text. The samples are model-written."""

import pytest

from essaygrade.answers.readers import html_text, read_document, unread_in
from essaygrade.answers.readers.documents import is_markup
from essaygrade.answers.readers.text import clean

READ_IN_FULL = {
    "2<sup>n</sup> and 10<sup>–3</sup>": "2ⁿ and 10⁻³",
    "H<sub>2</sub>O, Na<sup>+</sup>, SO<sub>4</sub><sup>2-</sup>": "H₂O, Na⁺, SO₄²⁻",
    "x<sup>a+b</sup> v<sub>max</sub> 4<sup>0.5 </sup>m": "x^(a+b) v_(max) 4^(0.5) m",
    "4<sup>0</sup><b><sup>.</sup></b><sup>5</sup>": "4^(0.5)",
    "2<sup>2<sup>n</sup></sup>": "2^(2ⁿ)",
    "2<sup>nd</sup>, 1<sup>er</sup>, XX<sup>ème</sup>, e<sup>st</sup>": "2nd, 1er, XXème, e^(st)",
    '10<span style="Vertical-Align: super">3</span>': "10³",
    "<style>.c1{vertical-align:sub}</style>CO<span class='c0 c1'>2</span>": "CO₂",
    "<p>10<sup>3<p>Next": "10³\n\nNext",
    'In 1990<a href="#fn1" role="doc-noteref"><sup>1</sup></a>.<section role="doc-endnotes"><ol>'
    '<li><p>Ibid.<a href="#fnref1" role="doc-backlink">↩︎</a></ol>': "In 1990.\n\nIbid.",
    '10<sup><a href="#_ftn2">[2]</a></sup> or 12<sup>[3]</sup>': "10 or 12[3]",
    "a<s> </s>b": "a b",
    '<p dir="ltr"><br></p><p>&nbsp;&#8203;&#8288;&lrm;&zwj;</p><ol><li><br></ol>': "",
    "<table><tr><td>&nbsp;<td></table>": "",
    "می\u200cروم 👩\u200d🔬 क्\u200dष": "می\u200cروم 👩\u200d🔬 क्\u200dष",
    'a<b hidden>b</b><i style="display: none"><img src="x"></i><u class="sr-only">c</u>': "a",
    "<style>@media print{.a{display:none}.b{display:none}}</style><p class=b>Seen": "Seen",
    'Yes <img class="icon emoticon" alt="smile" src="s/smiley">': "Yes [smile]",
    '<img class="emoji" alt="👍" src="1f44d.png">': "👍",
    '<input type="checkbox" checked>Ice<br><input type="checkbox">Lead': "☒ Ice\n☐ Lead",
    "<ol start=3><li>c<li><li><p>e<ol type=a><li>x<li>y</ol></ol>": "3. c\n\n5. e\n\na) x\n\nb) y",
    '<ol style="list-style-type: lower-roman"><li value=4>x<li>y</ol>': "iv) x\n\nv) y",
    "<table><tr><th><th>g<tr><td><p>ice<td><p>0.9<p>1</table>So": "| g\n\nice | 0.9; 1\n\nSo",
    "<table><tr><td><p>One.<p>Two.</table>": "One.\n\nTwo.",
    '<a href="https://x.org/a">x.org/a</a>': "x.org/a",
    '<a href="https://x.org/a"></a>': "https://x.org/a",
    'See <a href="https://x.org">this</a>.<p><a href="https://y.org">Data</a>': (
        "See this.\n\nData (https://y.org)"
    ),
    '50 <span style="font-family:Symbol">m</span>g <font face=Symbol>\uf0b3 D</font>': "50 μg ≥ Δ",
    "heat <span style='font-family:\"Wingdings\"'>à</span> steam": "heat → steam",
    "<![if !supportLists]>1.<![endif]> a<![odd[ b ]]>": "1. a",
    "<p>so x <y and z": "so x <y and z",
}


@pytest.mark.parametrize(("html", "text"), READ_IN_FULL.items())
def test_html_that_is_read_in_full(html, text):
    assert (html_text(html), unread_in(html)) == (text, ())


@pytest.mark.parametrize(
    ("html", "text", "says"),
    [
        ("It <s>falls</s> rises", "It rises", "struck-out"),
        ("It<strike> falls </strike>rises", "It rises", "struck-out"),
        ('It <span style="text-decoration: underline line-through">falls</span>', "It", "struck"),
        ("<del><p>It falls</p></del>", "", "struck-out"),
        ("<s><math><mi>x</mi></math></s>", "", "struck-out"),
        ('<img src="emoji.png" alt="My graph">', "", "picture"),
        ('<video src="a.mp4">No player</video>', "", "recording"),
        ('<a href="https://x.org/d">My essay</a>', "My essay (https://x.org/d)", "links to"),
        ('See <a href="@@PLUGINFILE@@/a.pdf">a.pdf</a>', "See a.pdf", "links to"),
        ('<font face="Webdings">a</font>', "\uf061", "symbol font"),
        ("50 \uf06dg", "50 \uf06dg", "symbol font"),
        ("So <math><mlongdiv><mn>3</mn></mlongdiv></math>", "So […]", "formula"),
        ("<b>" * 200 + "<s>No", "No", "nested too deeply"),
    ],
)
def test_what_is_not_carried_over_is_a_problem(html, text, says):
    (document,) = unread_in(html)
    assert html_text(html) == text
    assert says in document.problem
    assert "falls" not in document.problem


@pytest.mark.parametrize(
    ("markdown", "text"),
    [
        (
            r"\(a_1 * b_1\), $x*y*z$ and $$\{a\}^2$$",
            r"\(a_1 * b_1\), $x*y*z$ and $$\{a\}^2$$",
        ),
        (r"*It* costs $5 or **$6** \[1\]", "It costs $5 or $6 [1]"),
        ("2*3*4 and H<sub>2</sub>O, a <b and c> d", "2*3*4 and H₂O, a <b and c> d"),
        ("So[^1]\n\n[^1]: Ibid.", "So[^1]\n\n[^1]: Ibid."),
        ("2. b\n3. c", "2. b\n\n3. c"),
    ],
)
def test_markdown(markdown, text):
    document = read_document("a.md", markdown.encode())
    assert (document.text, document.problem) == (text, "")


def test_struck_out_markdown():
    document = read_document("a.md", b"It ~~falls~~ rises")
    assert document.text == "It rises"
    assert "struck-out" in document.problem


def test_plain_text_of_invisible_characters_is_blank():
    assert clean("\u200b\u00a0\u2060\u200f") == ""


@pytest.mark.parametrize(
    "cell",
    [
        "<p><br></p>",
        "<br>",
        "&nbsp;",
        '<span style="color: #222;">less dense</span>',
        "it is <strong>less</strong> dense",
        "H<sub>2</sub>O",
        "one<br>two",
        "one <br />\ntwo",
        'See <img src="a.png" alt="">',
        "<table><tbody><tr><td>ice</td></tr></tbody></table>",
        "<p>use the &lt;p&gt; tag</p>",
        "<P>one<P>x < 3</P>",
        "so <math><mi>x</mi></math>",
        "<!--StartFragment--><p class=MsoNormal>a<o:p></o:p></p><!--EndFragment-->",
    ],
)
def test_an_editors_html_is_markup(cell):
    assert is_markup(cell)


@pytest.mark.parametrize(
    "cell",
    [
        "a <b and c> d",
        "a<b>c",
        "x < 3",
        "use the <p> tag",
        "<p>",
        "end a line with <br>.",
        "put it between <b> and </b>",
        "<p> and </p>",
        "List<String> or <Unanswered>",
        "<html><body><p>Hi</p></body></html>",
        "write &nbsp; for a space",
    ],
)
def test_text_with_brackets_is_not_markup(cell):
    assert not is_markup(cell)
