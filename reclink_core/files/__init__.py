"""Reading tables, writing them safely, and other tools' formats."""
