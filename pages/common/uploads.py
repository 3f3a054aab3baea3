"""The one upload widget, and forgetting what it was given.

Whatever holds or is derived from records is kept in session state under a key that starts with
`PRIVATE`, so that `forget_files` finds it.
"""

import gc
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar
from uuid import uuid4

import pandas as pd
import pyarrow as pa
import streamlit as st
from streamlit import runtime
from streamlit.runtime.scriptrunner import get_script_run_ctx

from pages.common.layout import as_typed
from reclink_core.errors import InputError
from reclink_core.files.read import EXTENSIONS, read_table, sheet_names

PRIVATE = "private_"

_SLOT = f"{PRIVATE}upload_"

Result = TypeVar("Result")
Reader = Callable[..., Any]
"""Called as `read(data, name=, sheet=)`. It raises InputError for a file that it cannot use."""


@dataclass(frozen=True, eq=False)
class Upload:
    """A file that was read. `token` changes whenever `content` does, so results can be tied to it."""

    name: str
    content: Any = field(repr=False)
    sheet: str | None = None
    token: str = field(default_factory=lambda: uuid4().hex)


@dataclass(frozen=True, eq=False)
class _Sent:
    """A file as it arrived. One with several sheets is kept so, to let another sheet be chosen."""

    name: str
    sheets: list[str]
    data: bytes = field(repr=False)
    sheet: str | None = None


@dataclass(frozen=True, eq=False)
class _Slot:
    """What one uploader holds. A new `widget` key is the only way to empty Streamlit's own widget."""

    upload: Upload | None = None
    workbook: _Sent | None = None
    problem: str | None = None
    widget: str = "first"


def _slot(key: str) -> _Slot:
    return st.session_state.get(_SLOT + key, _Slot())


def _update(key: str, **changes: Any) -> None:
    st.session_state[_SLOT + key] = replace(_slot(key), widget=uuid4().hex, **changes)


def _read(key: str, read: Reader, file: _Sent) -> None:
    """Take `file` in, or keep the earlier one and say what is wrong with this one."""
    several = len(file.sheets) > 1
    try:
        upload = Upload(file.name, read(file.data, name=file.name, sheet=file.sheet), file.sheet)
    except InputError as error:
        _update(key, problem=str(error), workbook=file if several else _slot(key).workbook)
    else:
        _update(key, problem=None, workbook=file if several else None, upload=upload)


def _receive(key: str, read: Reader, widget: str) -> None:
    file = st.session_state.get(widget)
    if file is None:
        return
    context: Any = get_script_run_ctx()
    context.uploaded_file_mgr.remove_file(context.session_id, file.file_id)
    data = file.getvalue()
    try:
        _read(key, read, _Sent(file.name, sheet_names(data, file.name), data))
    except InputError as error:
        _update(key, problem=str(error))


def _change_sheet(key: str, read: Reader, widget: str) -> None:
    if workbook := _slot(key).workbook:
        _read(key, read, replace(workbook, sheet=st.session_state[widget]))


def _summary(upload: Upload) -> str:
    name = upload.name if upload.sheet is None else f"{upload.name}, sheet {upload.sheet}"
    if isinstance(upload.content, pd.DataFrame):
        return f"{name}: {len(upload.content):,} rows, {upload.content.shape[1]:,} columns"
    return name


def remove_upload(key: str) -> None:
    """Drop the file under `key`."""
    _update(key, upload=None, workbook=None, problem=None)


def uploaded(key: str) -> Upload | None:
    """The file last read under `key`, on any page."""
    return _slot(key).upload


def upload_file(label: str, key: str, *, read: Reader = read_table, help: str | None = None) -> Upload | None:
    """Show an uploader, and return the last file that `read` accepted: by default, as a data frame.

    The file is read once, on arrival, and outlives page switches. One that cannot be read gives a
    message and leaves the earlier one in place.
    """
    slot = _slot(key)
    files, sheets = (f"{PRIVATE}{key}_{part}_{slot.widget}" for part in ("file", "sheet"))
    st.file_uploader(label, EXTENSIONS, key=files, help=help, on_change=_receive, args=(key, read, files))
    if workbook := slot.workbook:
        st.selectbox(
            "Sheet",
            workbook.sheets,
            index=workbook.sheets.index(workbook.sheet) if workbook.sheet else None,
            placeholder="Choose a sheet" if slot.problem else "The only sheet with a table",
            key=sheets,
            on_change=_change_sheet,
            args=(key, read, sheets),
        )
    if slot.problem:
        kept = " The earlier file is still in use." if slot.upload else ""
        st.error(as_typed(slot.problem + kept))
    if slot.upload:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.text(_summary(slot.upload), width="stretch")
            st.button("Remove", key=f"remove_{key}", type="tertiary", on_click=remove_upload, args=(key,))
    return slot.upload


def kept(key: str, inputs: tuple[object, ...], make: Callable[[], Result]) -> Result:
    """`make()`, kept in this session for as long as `inputs` stay the same."""
    key = PRIVATE + key
    if key not in st.session_state or st.session_state[key][0] != inputs:
        st.session_state.pop(key, None)
        st.session_state[key] = inputs, make()
    return st.session_state[key][1]


def _has_files() -> bool:
    """Whether this session holds an upload."""
    slots = [st.session_state[key] for key in st.session_state if str(key).startswith(_SLOT)]
    return any(slot.upload or slot.workbook for slot in slots)


def _drop_streamlit_copies() -> None:
    """Streamlit has no public way to drop a session's uploads, downloads or past widgets' options."""
    context: Any = get_script_run_ctx()
    context.uploaded_file_mgr.remove_session_files(context.session_id)
    if runtime.exists():
        # A download is deleted by the second sweep that finds it unused. This run ends with the other.
        downloads = runtime.get_instance().media_file_mgr
        downloads.clear_session_refs(context.session_id)
        downloads.remove_orphaned_files()
    widgets = context.session_state._state._new_widget_state.widget_metadata
    for widget in [widget for widget in widgets if PRIVATE in widget]:
        del widgets[widget]


def forget_files() -> None:
    """Drop every upload of this session, Streamlit's copies and everything derived from them."""
    for key in [key for key in st.session_state if str(key).startswith(PRIVATE)]:
        del st.session_state[key]
    _drop_streamlit_copies()
    gc.collect()
    pa.default_memory_pool().release_unused()


def forget_button() -> None:
    """The "Forget my files" button, shown while there is something to forget."""
    if _has_files():
        st.button(
            "Forget my files",
            key="forget_files",
            on_click=forget_files,
            help="Drops your files and everything worked out from their records. Your plan is kept.",
        )
