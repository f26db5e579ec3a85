from tests.support.samples.classes import as_csv
from tests.support.samples.downloads import Download
from tests.support.samples.exports import REPORT_HEADERS

WHEN = "5 May 2026  9:00 AM"
ITEMS = """Question Id,Question Title,Answered Student Count,Top Student Count,Middle Student \
Count,Bottom Student Count,Quiz Question Count,Correct Student Count,Wrong Student Count,Correct \
Student Ratio,Wrong Student Ratio,Correct Top Student Count,Correct Middle Student Count,Correct \
Bottom Student Count,Variance,Standard Deviation,Difficulty Index,Alpha"""


def downloads(sitting):
    def download(name, refusal, header, cells, above=()):
        rows = [[one.last, one.first, one.email, *cells] for one in sitting.writers]
        return Download(f"{name}.csv", as_csv([header, *above, *rows]), refusal=refusal)

    attempt = ["Finished", WHEN, WHEN, "1 min", "7.00"]
    for language, marks in (("en", "Q. {} /5.00"), ("pl", "P. {} /5,00"), ("fi", "{}. k. /5")):
        header = REPORT_HEADERS[language].split(",")[:8]
        each = [marks.format(number) for number in (1, 2)]
        yield download(language, "Responses report", header + each, [*attempt, "Not yet", "3.00"])
        yield download(f"{language} totals", "Responses report", header, attempt)
    people = ["Nazwisko", "Imię", "Adres"]
    header = [*people, "Test: Why? (Punkty)", "Razem (Punkty)", "Ostatnio pobrane"]
    yield download("moodle", "Responses report", header, ["7.00", "-", "1777600000"])
    header = ["Student", "ID", "SIS Login ID", "Section", "Why? (4412)", "Current Score"]
    maximums = [["    Points Possible", "", "", "", "10.00", "(read only)"]]
    yield download("canvas", "Student Analysis", header, ["A", "7.00", "70"], maximums)
    header = ["Last Name", "First Name", "Username", "Why? [Total Pts: 10 Score] |66461"]
    yield download("blackboard", "Download Results", header, ["Needs Grading"])
    header = ["Last Name", "First Name", "Email", "Why? Points Grade", "End-of-Line Indicator"]
    yield download("brightspace", "Brightspace's gradebook", header, ["7", "#"])
    item = [7, sitting.questions[0], 10, 3, 4, 3, 2, 8, 2, 0.8, 0.2, 3, 3, 2, 0.16, 0.4, 0.8, "N/A"]
    yield Download("items.csv", as_csv([ITEMS.split(","), item]), refusal="Student Analysis")
