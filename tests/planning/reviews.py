"""A clerical review's counts, as changes to a plan."""

COUNTS = {
    "kind": "review",
    "links_reviewed": 200,
    "false_links": 35,
    "non_links_reviewed": 1_000,
    "missed_links": 3,
    "all_links": 2_700,
    "all_non_links": 97_300,
}


def review(**counts):
    return {f"uncertainty.{name}": value for name, value in (COUNTS | counts).items()}
