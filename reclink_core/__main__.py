"""`python -m reclink_core` is the `reclink` command."""

from reclink_core.cli import main

main(prog_name="reclink")
