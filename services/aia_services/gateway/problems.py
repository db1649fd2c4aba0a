"""Turns errors into answers of one shape, which quote nothing that the caller sent."""

import re
from collections.abc import Mapping
from http import HTTPStatus
from typing import Any

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from starlette.exceptions import HTTPException

from aia_shared.errors import InputError, StorageError
from aia_shared.readers.limits import MAX_DEPTH
from aia_shared.telemetry.logs import get_logger

_FIELD_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_-]{0,30}")
_SHOWN = 10

log = get_logger()


def answer_errors(app: FastAPI) -> None:
    app.exception_handler(RequestValidationError)(_invalid)
    app.exception_handler(400)(_unparsed)
    for status in (404, 405):
        app.exception_handler(status)(_unrouted)
    app.exception_handler(InputError)(_unusable)
    app.exception_handler(StorageError)(_store_is_down)


async def _invalid(request: Request, error: RequestValidationError) -> JSONResponse:
    problems = error.errors()
    if any(isinstance(problem.get("input"), bytes) for problem in problems):
        return JSONResponse({"detail": "Send JSON, with `Content-Type: application/json`."}, 415)
    # A list whose entries are wrong is also reported as too short.
    causes = [problem for problem in problems if problem["type"] != "too_short"] or problems
    lines = [_line(problem) for problem in causes[:_SHOWN]]
    if len(causes) > _SHOWN:
        lines.append(f"and {len(causes) - _SHOWN} more")
    return JSONResponse({"detail": "\n".join(lines)}, 422)


def _line(problem: Mapping[str, Any]) -> str:
    if problem["type"] == "json_invalid":
        return f"The body is not valid JSON, from character {problem['loc'][-1]}."
    place = ""
    for step in problem["loc"][1:] or problem["loc"]:
        if isinstance(step, int):
            place += f"[{step}]"
        else:
            # A key that looks like no field's name may be a piece of conversation.
            place += f".{step}" if _FIELD_NAME.fullmatch(step) else ".(a key)"
    message = problem["msg"].removeprefix("Value error, ")
    if problem["type"] == "extra_forbidden":
        message = "no such field; check its spelling"
    return f"{place.lstrip('.')}: {message}"


async def _unparsed(request: Request, error: HTTPException) -> JSONResponse:
    """FastAPI has one message for every body that its JSON parser gave up on."""
    if isinstance(error.__cause__, RecursionError):
        return JSONResponse({"detail": f"The body is nested over {MAX_DEPTH} levels deep."}, 422)
    if isinstance(error.__cause__, UnicodeDecodeError):
        return JSONResponse({"detail": "The body is not UTF-8. Send plain JSON."}, 422)
    return JSONResponse({"detail": error.detail}, 400)


async def _unrouted(request: Request, error: HTTPException) -> JSONResponse:
    detail = error.detail
    if detail == HTTPStatus(error.status_code).phrase:
        detail += ". Check the path and the method: /docs lists the routes."
    return JSONResponse({"detail": detail}, error.status_code, error.headers)


async def _unusable(request: Request, error: InputError) -> JSONResponse:
    return JSONResponse({"detail": str(error)}, 422)


async def _store_is_down(request: Request, error: StorageError) -> JSONResponse:
    log.warning("the store failed", cause=str(error))
    detail = "The gateway cannot reach its store. Send the same request again."
    return JSONResponse({"detail": detail}, 503, {"Retry-After": "2"})
