import gc
import weakref

import pandas as pd
from streamlit.testing.v1 import AppTest

from tests.files import forms

PEOPLE = pd.DataFrame({"id": ["1", "2", "3"], "surname": ["Ng", "Roy", "Li"]})


def page():
    import streamlit as st
    from streamlit.runtime.scriptrunner import get_script_run_ctx

    from pages.common import uploads

    if not st.session_state.get("elsewhere") and (upload := uploads.upload_file("File A", "a")):
        st.session_state[uploads.PRIVATE + "derived"] = derived = upload.content.head(1)
        st.checkbox("A widget that holds records", key=uploads.PRIVATE + "widget", on_change=len, args=(derived,))
    uploads.forget_button()
    st.session_state.copies = sum(map(len, get_script_run_ctx().uploaded_file_mgr.file_storage.values()))


def send(app, name, data):
    app.file_uploader[0].set_value((name, data, "application/octet-stream")).run()
    assert not app.exception
    return app


def with_people():
    return send(AppTest.from_function(page, default_timeout=60).run(), "people.csv", forms.csv(PEOPLE))


def test_a_file_outlives_a_page_switch():
    app = with_people()
    for elsewhere in (True, False):
        app.session_state.elsewhere = elsewhere
        app.run()
    assert app.text[0].value == "people.csv: 3 rows, 2 columns"


def test_streamlit_keeps_no_copy_of_a_file_that_was_read():
    assert with_people().session_state.copies == 0


def test_a_bad_file_gives_one_inert_message_and_keeps_the_earlier_one():
    app = send(with_people(), "![x](x.png).csv", b"id,name\n")
    assert len(app.error) == 1 and app.error[0].value.startswith("` ![x](x.png).csv: `")
    assert "still in use" in app.error[0].value and app.text[0].value.startswith("people.csv")
    assert not send(app, "more.csv", forms.csv(PEOPLE)).error


def test_a_sheet_can_be_chosen_and_changed():
    book = forms.workbook(All=forms.rows_of(PEOPLE), Some=forms.rows_of(PEOPLE.head(2)))
    app = send(with_people(), "book.xlsx", book)
    assert "Several sheets" in app.error[0].value
    for sheet, rows in (("Some", 2), ("All", 3)):
        app.selectbox[0].select(sheet).run()
        assert not app.error and app.text[0].value == f"book.xlsx, sheet {sheet}: {rows} rows, 2 columns"


def test_a_file_can_be_removed():
    assert not with_people().button(key="remove_a").click().run().text


def test_forgetting_frees_the_table_and_what_came_from_it():
    app = with_people()
    app.session_state.plan = "kept"
    held = [
        weakref.ref(app.session_state.private_upload_a.upload.content),
        weakref.ref(app.session_state.private_derived),
    ]
    app.button(key="forget_files").click().run()
    gc.collect()
    assert [reference() for reference in held] == [None, None]
    assert not app.text and not app.button and app.session_state.plan == "kept"


def test_another_session_sees_nothing():
    first, second = with_people(), AppTest.from_function(page).run()
    assert first.text and not second.text
