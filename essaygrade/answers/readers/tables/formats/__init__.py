"""The tables that other systems export, recognised by their shape in any language."""

from essaygrade.answers.readers.tables.common.plain import Asked, TableFormat
from essaygrade.answers.readers.tables.formats.blackboard_results import BlackboardResults
from essaygrade.answers.readers.tables.formats.brightspace_quiz import AttemptDetails
from essaygrade.answers.readers.tables.formats.canvas_quiz import ClassicAnalysis, NewQuizAnalysis
from essaygrade.answers.readers.tables.formats.google_forms import GoogleForm
from essaygrade.answers.readers.tables.formats.marks_only import MarksOnly
from essaygrade.answers.readers.tables.formats.microsoft_forms import MicrosoftForm
from essaygrade.answers.readers.tables.formats.moodle_quiz import ResponsesReport
from essaygrade.answers.readers.tables.formats.moodle_worksheet import GradingWorksheet
from essaygrade.answers.readers.tables.table import Table

__all__ = ["FORMATS", "Asked", "TableFormat", "format_of"]

FORMATS: tuple[type[TableFormat], ...] = (
    ClassicAnalysis,
    NewQuizAnalysis,
    ResponsesReport,
    GradingWorksheet,
    MicrosoftForm,
    GoogleForm,
    BlackboardResults,
    AttemptDetails,
    MarksOnly,
)


def format_of(table: Table) -> TableFormat:
    candidates = (export(table) for export in FORMATS)
    return next((one for one in candidates if one.fits()), TableFormat(table))
