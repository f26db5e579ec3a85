from tests.support.samples.archives import as_html
from tests.support.samples.documents import as_zip
from tests.support.samples.downloads import Download
from tests.support.samples.exports import canvas_page


def downloads(sitting):
    pages, uploads = {}, {}
    for one in sitting.writers:
        name = "".join(filter(str.isalpha, f"{one.last}{one.first}".lower()))
        pages[f"{name}_{one.number}_text.html"] = canvas_page(one.name, as_html(one.answers[0]))
        for place, text in enumerate(one.answers, 1):
            if text:
                uploads[f"{name}{one.number}_question_{place}_{place}{one.number}_a.txt"] = text
    yield Download("assignment.zip", as_zip(pages), questions=1, has_wording=False)
    yield Download("quiz.zip", as_zip(uploads), has_wording=False, has_blanks=False)
