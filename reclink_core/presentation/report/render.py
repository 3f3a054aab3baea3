"""A plan's report as the bytes of a file."""

from importlib import import_module

from reclink_core.errors import require
from reclink_core.planning.plan import Plan
from reclink_core.presentation.report.content import compose

MEDIA_TYPES = {
    "pdf": "application/pdf",
    "docx": "application/vnd.openxmlformats-officedocument.wordprocessingml.document",
}


def render(plan: Plan, format: str) -> bytes:
    """The report on `plan`, as "pdf" or "docx".

    Every plan has one: where the plan has no answer, the report gives the reason in its place.
    """
    require(format in MEDIA_TYPES, "A report is a PDF or a Word document: name a file ending in .pdf or .docx.")
    writer = import_module(f"{__package__}.{'pdf' if format == 'pdf' else 'word'}")  # Each is slow to import.
    return writer.write(compose(plan))
