"""Text that looks like HTML, a template and a formula, and checks that a reply kept it as text."""

import csv
import io
import json
import re
import zipfile
from email.message import Message

import openpyxl
from bs4 import BeautifulSoup
from markdown_it import MarkdownIt

_PROSE = (
    "\"' zq=1 ></textarea></title></select></script><zq hx-get=zq>"
    "{{7|add:7}}{%zq%}{0}%(zq)s${zq}&lt;[zq](zq)_x0041_"
)
# Other words than the prose's, where they would be masked, and no slash, as in a file's name.
_NAME = "\"' wq=2 ><wq>{{wq}}{%wq%}{9}%(wq)d&gt;"
_START = re.compile(r"[-=+@]([ZW])Q([a-z]{3,})(?:\s|$)")
_INJECTED = re.compile("[zw]q", re.IGNORECASE)
_RUN_OR_FOLLOWED = re.compile("on.*|hx-on.*|hx-trigger|style|src|data-key")


def prose(role, sign="="):
    return f"{sign}ZQ{role} {_PROSE}"


def name(role, sign="@"):
    return f"{sign}WQ{role} {_NAME}"


def roles_in(text):
    """Which of the texts are here whole. One may be cut short, visibly, but never changed."""
    roles = set()
    for start in _START.finditer(text):
        wanted = _PROSE if start[1] == "Z" else _NAME
        found = text[start.end() : start.end() + len(wanted)]
        if found == wanted:
            roles.add(start[2])
        else:
            kept, dots, _ = found.partition("…")
            assert dots and wanted.startswith(kept.rstrip()), f"{start[0]}became {found!r}"
    return roles


def in_html(markup):
    page = BeautifulSoup(markup, "html.parser")
    roles = roles_in(page.get_text())
    for element in page.find_all():
        assert not _INJECTED.search(" ".join([element.name, *element.attrs])), element
        if element.name in ("script", "style"):
            assert not _INJECTED.search(element.text), element
        for attribute, value in element.attrs.items():
            value = " ".join(value) if isinstance(value, list) else value
            if _RUN_OR_FOLLOWED.fullmatch(attribute) or attribute == "href":
                assert not _INJECTED.match(value) and "<" not in value, element
            is_json = attribute in ("hx-vals", "hx-headers") or value.startswith(('{"', "{\n"))
            roles |= in_json(json.loads(value)) if is_json else roles_in(value)
    return roles


def in_json(value):
    if isinstance(value, dict):
        value = [*value, *value.values()]
    if isinstance(value, list):
        return set().union(*map(in_json, value))
    return roles_in(value) if isinstance(value, str) else set()


def in_csv(content):
    roles = set()
    for row in csv.reader(io.StringIO(content.decode("utf-8-sig"))):
        for cell in row:
            assert not re.match(r"\s*[-=+@](?![\d.,]*$)", cell), f"a formula: {cell}"
            assert not re.search(r'[;\t\r\n][" ]*[-=+@]', cell), f"a formula within: {cell}"
            if cell.startswith("<p>"):  # a comment in Moodle's worksheet
                roles |= in_html(cell)
            else:
                roles |= in_json(json.loads(cell)) if cell.startswith('["') else roles_in(cell)
    return roles


def in_xlsx(content):
    cells = [cell for row in openpyxl.load_workbook(io.BytesIO(content)).active for cell in row]
    assert {cell.data_type for cell in cells} <= {"s", "n"}
    texts = [cell.value for cell in cells if cell.data_type == "s"]
    # A spreadsheet program decodes these escapes, and openpyxl does not.
    return in_json([openpyxl.utils.escape.unescape(text) for text in texts])


def in_file(file_name, content):
    match file_name.rpartition(".")[2]:
        case "csv":
            return in_csv(content)
        case "xlsx":
            return in_xlsx(content)
        case "json":
            return in_json(json.loads(content))
        case "jsonl":
            return in_json([json.loads(line) for line in content.splitlines()])
        case "md":
            return in_html(MarkdownIt().render(content.decode().split("\n---\n", 1)[-1]))
        case "html":
            return in_html(content.decode())
        case "npy" | "png":
            return set()
        case "zip":
            with zipfile.ZipFile(io.BytesIO(content)) as archive:
                assert not any({"", ".."} & set(one.split("/")) for one in archive.namelist())
                return set().union(*(in_file(one, archive.read(one)) for one in archive.namelist()))
    raise AssertionError(f"Teach tests/support/lookalikes.py to read {file_name}")


def in_reply(reply):
    """The roles of the texts that a response holds, having checked that each is only text."""
    kind = reply.headers.get("Content-Type", "").partition(";")[0]
    content = reply.getvalue()
    assert not any("<" in value for key, value in reply.items() if key != "Content-Disposition")
    disposition = Message()
    disposition["Content-Disposition"] = reply.headers.get("Content-Disposition", "inline")
    assert [key for key, _ in disposition.get_params(header="Content-Disposition")][1:] in (
        [],
        ["filename"],
    )
    file_name = disposition.get_filename("")
    assert file_name.isprintable() and "/" not in file_name
    if kind == "text/html":
        return in_html(content.decode())
    assert reply.headers["X-Content-Type-Options"] == "nosniff"
    if kind in ("image/png", "application/pdf", "application/octet-stream"):
        return roles_in(file_name)
    if kind == "text/plain":
        return roles_in(content.decode())
    return in_file(file_name, content) if file_name else in_json(json.loads(content))
