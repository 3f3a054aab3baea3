"""Write a report as a PDF, with Typst."""

import json
from pathlib import Path

import matplotlib
import typst

from reclink_core.presentation.report.document import ACCENT, RULE, TINT, Block, Chart, Document
from reclink_core.presentation.report.printing import draw


def write(document: Document) -> bytes:
    """The PDF file's bytes."""
    blocks = [{"kind": type(block).__name__, **_fields(block)} for block in document.blocks]
    content = {**vars(document), "blocks": blocks, "colours": [ACCENT, TINT, RULE]}
    return typst.compile(
        Path(__file__).with_name("template.typ").read_bytes(),
        font_paths=typst.Fonts(font_paths=[Path(matplotlib.get_data_path(), "fonts", "ttf")]),
        sys_inputs={"report": json.dumps(content)},
    )


def _fields(block: Block) -> dict[str, object]:
    if isinstance(block, Chart):
        return {"caption": block.caption, "svg": draw(block.figure, block.height, "svg").decode()}
    return vars(block)
