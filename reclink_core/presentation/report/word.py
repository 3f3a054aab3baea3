"""Write a report as an editable Word document, with real headings, captions and tables."""

import re
from collections import Counter
from datetime import UTC, datetime
from io import BytesIO
from typing import Any

import docx
from docx.enum.style import WD_STYLE_TYPE
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.oxml import OxmlElement
from docx.oxml.ns import qn
from docx.shared import Inches, Pt, RGBColor

from reclink_core.presentation.report import document as parts
from reclink_core.presentation.report.printing import WIDTH, draw

_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
# Style: size, space before and space after, in points.
_STYLES = {
    "Normal": (10, 0, 6),
    "Title": (19, 0, 4),
    "Subtitle": (10, 0, 4),
    "Heading 1": (14, 12, 4),
    "Heading 2": (11.5, 10, 3),
    "Caption": (9, 6, 6),
    "List Bullet": (10, 0, 3),
    "Footer": (8, 0, 0),
    "Callout": (10.5, 4, 8),
    "Table Text": (8.5, 2, 2),
    "Code": (7.5, 0, 6),
}


def write(document: parts.Document) -> bytes:
    """The .docx file's bytes."""
    file = _blank(document)
    _add(file, document.title, "Title")
    _add(file, document.subtitle, "Subtitle")
    numbers: Counter[str] = Counter()
    after_table = False
    for block in document.blocks:
        match block:
            case parts.Heading(text, level, new_page):
                _add(file, text, f"Heading {level}").paragraph_format.page_break_before = new_page
            case parts.Paragraph(text, lead):
                paragraph = _add(file, text, "Normal", lead)
                paragraph.paragraph_format.space_before = Pt(9) if after_table else None
            case parts.Callout(text) | parts.Code(text):
                _add(file, text, type(block).__name__).paragraph_format.keep_together = True
            case parts.Bullets(items):
                for item in items:
                    _add(file, item, "List Bullet")
            case parts.Table(caption):
                _caption(file, "Table", numbers, caption).paragraph_format.keep_with_next = True
                _table(file, block)
            case parts.Chart(caption, figure, height):
                picture = file.add_picture(BytesIO(draw(figure, height, "png")), width=Inches(WIDTH))
                picture._inline.docPr.set("descr", _NOT_IN_XML.sub(" ", caption))
                picture._inline.attrib.update({"distL": "0", "distR": "0"})
                placing = file.paragraphs[-1].paragraph_format
                placing.keep_with_next, placing.space_before = True, Pt(9)
                _caption(file, "Figure", numbers, caption)
        after_table = isinstance(block, parts.Table)
    saved = BytesIO()
    file.save(saved)
    return saved.getvalue()


def _element(tag: str, *children: Any, **attributes: object) -> Any:
    element = OxmlElement(f"w:{tag}", {qn(f"w:{name}"): str(value) for name, value in attributes.items()})
    element.extend(children)
    return element


def _blank(document: parts.Document) -> Any:
    """An empty document with the report's page, styles and footer."""
    file: Any = docx.Document()
    about = file.core_properties
    about.title, about.author, about.comments = _NOT_IN_XML.sub(" ", document.title)[:255], "", ""
    about.last_modified_by = ""
    about.created = about.modified = datetime.now(UTC)
    page = file.sections[0]
    page.left_margin = page.right_margin = Inches(1)
    page.top_margin = page.bottom_margin = Inches(0.9)
    for name in ("Callout", "Table Text", "Code"):
        file.styles.add_style(name, WD_STYLE_TYPE.PARAGRAPH).base_style = file.styles["Normal"]
    file.styles["Callout"].element.get_or_add_pPr().append(_element("shd", val="clear", fill=parts.TINT))
    for name, (size, before, after) in _STYLES.items():
        style = file.styles[name]
        for fonts in style.element.xpath(".//w:rFonts"):
            fonts.attrib.clear()  # A theme's font would override the one named here.
        style.font.name, style.font.size = "Courier New" if name == "Code" else "Arial", Pt(size)
        style.font.color.rgb = RGBColor.from_string(parts.ACCENT if size > 11 else "000000")
        style.font.bold, style.font.italic = size > 11, False
        spacing = style.paragraph_format
        spacing.space_before, spacing.space_after, spacing.line_spacing = Pt(before), Pt(after), 1.0
    footer = page.footer.paragraphs[0]
    footer.add_run(f"{document.footer} · Page ")
    footer._p.append(_element("fldSimple", _element("r"), instr="PAGE"))
    return file


def _add(file: Any, text: str, style: str, lead: str = "") -> Any:
    paragraph = file.add_paragraph(style=style)
    if lead:
        paragraph.add_run(_NOT_IN_XML.sub(" ", f"{lead} ")).bold = True
    paragraph.add_run(_NOT_IN_XML.sub(" ", text))
    return paragraph


def _caption(file: Any, kind: str, numbers: Counter[str], text: str) -> Any:
    numbers[kind] += 1
    return _add(file, text, "Caption", f"{kind} {numbers[kind]}.")


def _table(file: Any, block: parts.Table) -> None:
    table = file.add_table(rows=0, cols=len(block.header))
    table.autofit = False
    lines = (_element(side, val="single", sz=4, color=parts.RULE) for side in ("bottom", "insideH"))
    table._tbl.tblPr.find(qn("w:tblLayout")).addprevious(_element("tblBorders", *lines))
    for column, width in zip(table.columns, block.widths, strict=True):
        column.width = Inches(WIDTH * width / sum(block.widths))
    style = file.styles["Table Text"].style_id  # setting a style by name searches every style, for each cell
    for number, texts in enumerate([block.header, *block.rows]):
        row = table.add_row()
        row._tr.get_or_add_trPr().extend(map(_element, ["cantSplit"] if number else ["cantSplit", "tblHeader"]))
        for position, (cell, text) in enumerate(zip(row.cells, texts, strict=True)):
            paragraph = cell.paragraphs[0]
            paragraph._p.style = style
            paragraph.add_run(_NOT_IN_XML.sub(" ", text)).bold = number == 0
            paragraph.paragraph_format.keep_with_next = number < (len(block.rows) if len(block.rows) <= 10 else 2)
            if position >= block.numbers_from:
                paragraph.alignment = WD_ALIGN_PARAGRAPH.RIGHT
            if number == 0:
                cell._tc.get_or_add_tcPr().append(_element("shd", val="clear", fill=parts.TINT))
