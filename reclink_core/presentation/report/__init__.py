"""The report for a board or a protocol: one content model, written as PDF or Word."""
