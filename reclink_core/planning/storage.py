"""Saving a plan as versioned JSON or as the token of a link, and opening either again."""

import base64
import json
import zlib
from os import PathLike
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ValidationError

from reclink_core.errors import InputError, require
from reclink_core.planning.plan import Plan, explain

FORMAT, VERSION = "reclink-plan", 1
MOST_BYTES = 1_000_000

_NOT_A_PLAN = "This is not a saved plan, or it is damaged: open a file saved from the Study page, or save it again."
_TOO_LARGE = "This is larger than any plan (1 MB): open a file saved from the Study page."


def _document(plan: Plan) -> dict[str, Any]:
    return {"format": FORMAT, "version": VERSION, **plan.model_dump(mode="json")}


def to_json(plan: Plan) -> bytes:
    """The plan as a file's contents. Every input is written, so a later default cannot change it."""
    return json.dumps(_document(plan), indent=2).encode() + b"\n"


def to_token(plan: Plan) -> str:
    """The plan as text that is safe in a URL."""
    packed = zlib.compress(json.dumps(_document(plan), separators=(",", ":")).encode(), level=9)
    return base64.urlsafe_b64encode(packed).decode().rstrip("=")


def _first_missing(value: object, path: str = "") -> str | None:
    """The path of an input that the file left out, and for which a default would be a silent guess."""
    if isinstance(value, tuple):
        return next(filter(None, (_first_missing(item, path) for item in value)), None)
    if isinstance(value, BaseModel):
        for name, inner in value:
            missing = _first_missing(inner, f"{path}{name}.") if name in value.model_fields_set else path + name
            if missing:
                return missing
    return None


def from_json(data: bytes) -> Plan:
    """Open a plan from a file's contents."""
    require(len(data) <= MOST_BYTES, _TOO_LARGE)
    try:
        document = json.loads(data)
    except (ValueError, RecursionError):
        raise InputError(_NOT_A_PLAN) from None
    require(isinstance(document, dict) and document.pop("format", None) == FORMAT, _NOT_A_PLAN)
    version = document.pop("version", None)
    require(type(version) is int and version >= 1, _NOT_A_PLAN)
    require(version <= VERSION, "This plan was saved by a newer RecLink Planner: upgrade to open it.")
    try:
        plan = Plan.model_validate_json(json.dumps(document), strict=True)
    except ValidationError as error:
        cause = explain(error).rstrip(".")
        raise InputError(f"This plan is damaged ({cause}): correct it or save the plan again.") from None
    missing = _first_missing(plan)
    require(not missing, f"This plan is damaged (it lacks “{missing}”): add that or save the plan again.")
    return plan


def from_token(token: str) -> Plan:
    """Open a plan from the token of a link."""
    unpacker = zlib.decompressobj()
    try:
        data = unpacker.decompress(base64.urlsafe_b64decode(token + "==="), MOST_BYTES)
    except (ValueError, zlib.error):
        data = b""
    require(
        data and unpacker.eof, "This plan link is cut short or damaged: ask for the whole link, or for the plan file."
    )
    return from_json(data)


def load_plan(path: str | PathLike[str]) -> Plan:
    """Open a plan that was saved as a JSON file."""
    try:
        with Path(path).open("rb") as file:
            return from_json(file.read(MOST_BYTES + 1))
    except OSError as error:
        raise InputError(f"The plan {path} cannot be read ({error.strerror}): check its path.") from None
