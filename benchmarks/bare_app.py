"""The baseline for the dashboard: one number box, and the chart in the JSON file that CHART names."""

import json
import os
from pathlib import Path

import plotly.graph_objects as go
import streamlit as st

st.set_page_config(layout="wide")
st.title("Bare page")
value = st.number_input("Value", value=90.0)
figure = go.Figure(json.loads(Path(os.environ["CHART"]).read_text()))
st.plotly_chart(figure.update_traces(name=f"Value {value}"), height=400)
