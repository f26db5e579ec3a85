"""The tool's column in Moodle: the steps that make it count once, and when it is hidden."""

from tests.support.lms.moodle_quiz import Question

WHY = Question("Why?")


def marked_quiz(moodle, **settings):
    """Ben left the essay blank, so the quiz itself has a grade for him."""
    quiz = moodle.lms.add_quiz(moodle.course, [WHY], **settings)
    quiz.attempt(moodle.ada, {WHY: "Salt"}), quiz.attempt(moodle.ben, {})
    assessment = moodle.pull("Quiz")
    moodle.mark(assessment, moodle.ada, 5, "Clear."), moodle.mark(assessment, moodle.ben, 0)
    return quiz, assessment


def verdicts(page):
    return [step.rpartition(".")[2].strip() for step in page.steps]


def test_the_steps_name_the_category_and_are_checked_in_moodle(moodle):
    quiz, assessment = marked_quiz(moodle)
    places = moodle.lms.places
    places[quiz].category = moodle.lms.add_category(moodle.course, "Quizzes &amp; tests")
    page = moodle.preview(assessment).make_column()
    [column] = moodle.course.line_items
    assert "“Quiz (essaygrade)” into the category “Quizzes & tests”" in page.steps[0]
    assert verdicts(page) == ["Not done yet", "", "Not done yet"]

    places[column].category = places[quiz].category
    assert verdicts(page.confirm_steps()) == ["Done", "", "Not done yet"]
    places[quiz].weight = places[column].weight = 0
    # Moodle would give full marks for the category to anyone who has a grade only in the quiz.
    assert verdicts(page.confirm_steps())[2] == "Not done yet"
    places[quiz].category = moodle.lms.add_category(moodle.course, "Not counted", counts=False)
    assert "Released: 2" in page.confirm_steps().send(arranged=False).text
    assert "this has not been done: Under “Weights”" in moodle.preview(assessment).text
    places[column].weight = 1
    assert "has not been done" not in moodle.preview(assessment).text


def test_the_column_is_not_sent_after_a_quiz_that_was_moved_out_of_the_total(moodle):
    quiz, assessment = marked_quiz(moodle)
    moodle.lms.places[quiz].category = moodle.lms.add_category(moodle.course, "Aside", counts=False)
    page = moodle.preview(assessment).make_column()
    assert "Aside" not in page.text and verdicts(page) == ["", "", "Done"]


def test_a_column_of_another_maximum_would_have_another_weight(moodle):
    quiz, assessment = marked_quiz(moodle)
    moodle.preview(assessment).make_column()
    quiz.maximum = 15
    assert "set “Maximum grade” to 15" in moodle.preview(assessment).steps[1]


def test_marks_that_the_quiz_holds_back_are_held_back_with_it(moodle):
    quiz, assessment = marked_quiz(moodle, hides_marks=True)
    page = moodle.preview(assessment).make_column()
    assert "Choose “Hide”" in page.steps[-1] and verdicts(page)[-1] == "Not done yet"
    moodle.release(assessment)
    assert "Nothing to see here yet" in moodle.seen_by(moodle.ada)
    quiz.hides_marks = False
    assert "Clear." in moodle.seen_by(moodle.ada)


def test_a_students_page_follows_the_column_its_category_and_the_gradebook(moodle):
    _, assessment = marked_quiz(moodle)
    lms, ada = moodle.lms, moodle.launch(moodle.ada)
    assert "still hides" not in moodle.release(assessment).text
    [column] = moodle.course.line_items

    def is_shown():
        return b"Clear." in ada.get(ada.landing.request["PATH_INFO"]).content

    lms.column(column)[moodle.ada].hidden = True
    assert not is_shown() and "still hides 1 released grade" in moodle.preview(assessment).text
    lms.column(column)[moodle.ada].hidden = False
    category = lms.places[column].category = lms.add_category(moodle.course, "Later", hidden=True)
    assert not is_shown()
    category.hidden = False
    assert is_shown()
    lms.without_gradebook.add(moodle.course)
    assert not is_shown()
    lms.without_gradebook.clear(), lms.functions.remove("core_course_get_courses_by_field")
    assert not is_shown()
    assert "adds core_course_get_courses_by_field" in moodle.preview(assessment).text


def test_the_steps_back_give_an_assignment_its_weight_again(moodle):
    assignment = moodle.lms.add_assignment(moodle.course, rubric=True)
    assignment.submit(moodle.ada, "Text"), assignment.submit(moodle.ben, draft=True)
    assignment.grade(moodle.ben, 9)
    assessment = moodle.pull("Essay")
    moodle.mark(assessment, moodle.ada, 7)
    moodle.release(assessment)
    assignment.rubric, moodle.lms.places[assignment].weight = False, 0
    page = moodle.preview(assessment)
    assert "give it the weight of “Essay (essaygrade)”" in page.steps[0]
    assert verdicts(page)[0] == "Not done yet"
    moodle.lms.places[assignment].weight = 1
    assert verdicts(page.confirm_steps())[:2] == ["Done", "Not done yet"]
    moodle.lms.places[moodle.course.line_items[0]].weight = 0
    page.confirm_steps().send(arranged=False)
    assert (assignment.gradebook[moodle.ada].value, moodle.course.line_items) == (7, [])
