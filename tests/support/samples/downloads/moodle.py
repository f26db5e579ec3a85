from tests.support.samples.archives import as_html
from tests.support.samples.documents import as_zip
from tests.support.samples.downloads import Download
from tests.support.samples.exports import online_text


def downloads(sitting):
    for layout, joint in {"nested": "/", "flat": "_"}.items():
        typist, *others = sitting.writers
        page = f"{typist.name}_{typist.number}_assignsubmission_onlinetext{joint}onlinetext.html"
        files = {page: online_text(as_html(typist.answers[0]))} | {
            f"{one.name}_{one.number}_assignsubmission_file{joint}essay.txt": one.answers[0]
            for one in others
        }
        yield Download(f"{layout}.zip", as_zip(files), questions=1, has_wording=False)
