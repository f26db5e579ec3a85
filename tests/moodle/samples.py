"""Questions and work for a real Moodle's course. All of it is model-written."""

from tests.moodle.moodle import PEOPLE

ESSAYS = {
    "ada": "<p>Water crosses the membrane by <strong>osmosis</strong>. It moves towards the side "
    "with more solute.</p><p>As 1 &lt; 2, the cell in the 2% solution shrinks more.</p>",
    "jose": "<p>The salt draws water out of the cell. The cell then loses its shape.</p>",
    "mei": "<p>The membrane lets water through but not salt. No energy is needed.</p>",
    "tom": "<p>The cell bursts because salt rushes in. This is active transport.</p>",
    "priya": "<p>I think that water leaves the cell, but I have not finished.</p>",
}
HIGHEST, AVERAGE, FIRST, LAST = 1, 2, 3, 4
COLUMN = "Quiz (essaygrade)"
NOTHING = "Nothing to see here yet"


def essay(text, mark, **more):
    return {"type": "essay", "text": text, "mark": mark, **more}


def short_answer(text, mark, right):
    return {"type": "shortanswer", "text": text, "mark": mark, "answers": [right]}


def choice(text, mark, right, *wrong):
    return {"type": "multichoice", "text": text, "mark": mark, "answers": [right, *wrong]}


WHY = essay("Why does a cell shrink in salt water?", 5)
EXPERIMENT = essay(
    "Describe your experiment.", 3, form={"responseformat": "plain", "attachments": 1}
)
GAP = short_answer("Water crosses a membrane by _____ alone.", 1, "osmosis")
MEMBRANE = choice("What is a membrane mostly made of?", 2, "Lipids", "Starch", "DNA")
DESCRIPTION = {"type": "description", "text": "Answer in your own words.", "mark": 0}


def full_course(moodle):
    """One assignment of each kind, and a shuffled quiz with a random question."""
    more = {"tom": ("Tom", "Berg"), "priya": ("Priya", "Nair"), "sam": ("Sam", "Idris")}
    course = moodle.add_course(PEOPLE | {key: (*name, "student") for key, name in more.items()})
    moodle.do("group", course=course.id, name="Red", members=[course.ada, course.jose])
    moodle.do("group", course=course.id, name="Blue", members=[course.mei, course.tom])
    course.assignments = _assignments(moodle, course)
    course.quiz = membranes_quiz(moodle, course)
    tom = {"why": ESSAYS["tom"], "experiment": "I looked at onion skin.", "gap": "osmossis"}
    tom |= {"membrane": "DNA", "organelle": 'the "mitochondria"'}
    priya, ids = {"why": ESSAYS["priya"]}, course.quiz["questions"]
    attempts = [
        {"user": course.tom, "answers": tom, "drawn": ids["organelle"]},
        {"user": course.priya, "answers": priya, "drawn": ids["wall"], "end": ""},
    ]
    moodle.do("attempts", quiz=course.quiz["id"], attempts=attempts)
    return course


def _assignments(moodle, course):
    def add(name, authors=("ada", "jose", "mei"), more=(), **settings):
        typed = [{"user": getattr(course, key), "text": ESSAYS[key]} for key in authors]
        given = {"name": name, "settings": settings, "submissions": [*typed, *more]}
        return moodle.do("assignment", course=course.id, **given)

    others = [
        {"user": course.jose, "files": {"ensayo final ñ.txt": ESSAYS["jose"][3:-4]}},
        {"user": course.mei, "files": {"essay.html": f"<html><body>{ESSAYS['mei']}</body></html>"}},
        {"user": course.tom, "files": {"scan.png": None}},
        {"user": course.priya, "text": ESSAYS["priya"], "final": False},
    ]
    until_pass = {"attemptreopenmethod": "untilpass", "maxattempts": 3, "gradepass": 10}
    made = {
        "ordinary": add("Osmosis essay", ["ada"], others),
        "anonymous": add("Anonymous essay", blindmarking=1),
        "workflow": add("Moderated essay", markingworkflow=1),
        "comments_off": add("Essay without comments", assignfeedback_comments_enabled=0),
        "team": add("Team essay", ["ada", "mei"], teamsubmission=1),
        "until_pass": add("Essay until passed", **until_pass),
        "team_until_pass": add("Team essay until passed", ["jose"], teamsubmission=1, **until_pass),
        "hidden": add("Hidden essay", groupmode=1),
    }
    moodle.do("hide_activity", cmid=made["hidden"]["cmid"])
    return made


def membranes_quiz(moodle, course):
    fixed = {"note": DESCRIPTION, "why": WHY, "experiment": EXPERIMENT, "gap": GAP}
    pool = {
        "organelle": short_answer("Which organelle makes ATP?", 1, "mitochondrion"),
        "wall": essay("What does a cell wall do?", 1),
    }
    given = {"questions": fixed | {"membrane": MEMBRANE}, "pool": pool, "shuffle": True}
    quiz = moodle.do("quiz", course=course.id, name="Membranes quiz", **given)

    def sat(person, drawn, files=None, **answers):
        drawn = quiz["questions"][drawn]
        return {"user": person, "answers": answers, "drawn": drawn, "files": files or {}}

    attempts = [
        sat(
            course.ada,
            "organelle",
            {"results.txt": "The potato lost two grams."},
            why=ESSAYS["ada"],
            experiment="I soaked potato in brine.\nIts mass fell, so after < before.",
            gap="osmosis",
            membrane="Lipids",
            organelle="mitochondrion",
        ),
        sat(course.jose, "organelle", why="<p>I do not know yet.</p>", membrane="Lipids"),
        sat(
            course.jose,
            "wall",
            why=ESSAYS["jose"],
            experiment="I weighed an egg before and after.",
            gap="diffusion",
            membrane="Starch",
            wall="<p>It stops the cell bursting.</p>",
        ),
        sat(
            course.mei,
            "wall",
            why=ESSAYS["mei"],
            membrane="Lipids",
            wall="<p>It gives the cell its shape.</p>",
        ),
    ]
    return quiz | {"attempts": moodle.do("attempts", quiz=quiz["id"], attempts=attempts)}
