from tests.lti import conftest as schools

moodle, canvas, school = schools.moodle, schools.canvas, schools.school
