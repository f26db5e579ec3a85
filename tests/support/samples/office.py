"""Small model-written DOCX and ODT files, from their XML."""

from tests.support.samples.documents import as_png, as_zip

_OOXML = "http://schemas.openxmlformats.org"
_LINK = f"{_OOXML}/officeDocument/2006/relationships"
_LINKS = f"{_OOXML}/package/2006/relationships"
_WORD = f"""xmlns:w="{_OOXML}/wordprocessingml/2006/main" xmlns:r="{_LINK}"
    xmlns:m="{_OOXML}/officeDocument/2006/math" xmlns:a="{_OOXML}/drawingml/2006/main"
    xmlns:mc="{_OOXML}/markup-compatibility/2006" xmlns:v="urn:schemas-microsoft-com:vml"
    xmlns:o="urn:schemas-microsoft-com:office:office"
    xmlns:wps="http://schemas.microsoft.com/office/word/2010/wordprocessingShape" """
_ODF = "urn:oasis:names:tc:opendocument:xmlns"
_OPEN = f"""xmlns:office="{_ODF}:office:1.0" xmlns:text="{_ODF}:text:1.0"
    xmlns:table="{_ODF}:table:1.0" xmlns:style="{_ODF}:style:1.0" xmlns:draw="{_ODF}:drawing:1.0"
    xmlns:xlink="http://www.w3.org/1999/xlink"
    xmlns:field="urn:openoffice:names:experimental:ooo-ms-interop:xmlns:field:1.0" """
PICTURE = '<w:r><w:drawing><a:blip r:embed="image"/></w:drawing></w:r>'


def run(text, look=""):
    return f'<w:r><w:rPr>{look}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def paragraph(*runs, style=""):
    return f'<w:p><w:pPr><w:pStyle w:val="{style}"/></w:pPr>{"".join(runs)}</w:p>'


def word_parts(body, **parts):
    """Each of `parts`, such as `styles` or `header`, is what that part's root holds."""

    def links(targets):
        listed = "".join(
            f'<Relationship Id="{kind}" Type="{_LINK}/{kind}" Target="{target}"/>'
            for kind, target in targets.items()
        )
        return f'<Relationships xmlns="{_LINKS}">{listed}</Relationships>'

    return {
        "_rels/.rels": links({"officeDocument": "/word/document2.xml"}),
        "word/document2.xml": f"<w:document {_WORD}><w:body>{body}</w:body></w:document>",
        "word/_rels/document2.xml.rels": links(
            {"image": "media/1.png"} | {kind: f"{kind}.xml" for kind in parts}
        ),
        "word/media/1.png": as_png(),
        **{
            f"word/{kind}.xml": f"<w:{kind} {_WORD}>{xml}</w:{kind}>" for kind, xml in parts.items()
        },
    }


def docx_of(body, **parts):
    return as_zip(word_parts(body, **parts))


def odt_of(body, styles="", formula=""):
    return as_zip(
        {
            "META-INF/manifest.xml": "<manifest/>",
            "content.xml": f"<office:document-content {_OPEN}><office:body><office:text>{body}"
            "</office:text></office:body></office:document-content>",
            "styles.xml": f"<office:document-styles {_OPEN}>{styles}</office:document-styles>",
            "Object 1/content.xml": f'<math xmlns="http://www.w3.org/1998/Math/MathML">{formula}'
            "</math>",
            "Object 2/content.xml": f"<office:document-content {_OPEN}/>",
            "Pictures/1.png": as_png(),
        }
    )
