"""The dashboard's pages: widgets in, core call, chart out."""
