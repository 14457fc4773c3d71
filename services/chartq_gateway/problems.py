"""Every error leaves as RFC 9457 problem details."""

from http import HTTPStatus
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from redis import RedisError
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from chartq_core.contracts.jobs import Problem
from chartq_core.errors import ChartqError, Invalid, explain_validation

MEDIA_TYPE = "application/problem+json"
DOCUMENTED: dict[int | str, dict[str, Any]] = {
    status: {"model": Problem, "description": "Problem details.", "content": {MEDIA_TYPE: {}}}
    for status in ("4XX", "5XX")
}
_HEADERS = {401: {"WWW-Authenticate": "Bearer"}, 503: {"Retry-After": "2"}}


def install(app: FastAPI) -> None:
    known = (ChartqError, RequestValidationError, HTTPException, RedisError, ClientDisconnect)
    for kind in (*known, Exception):
        app.add_exception_handler(kind, _handle)


def response(error: ChartqError) -> Response:
    body = Problem.of(error).model_dump_json()
    return Response(body, error.status, _HEADERS.get(error.status), MEDIA_TYPE)


async def _handle(request: Request, error: Exception) -> Response:
    reply = response(_explain(request, error))
    if isinstance(error, HTTPException):
        reply.headers.update(error.headers or {})
    return reply


def _explain(request: Request, error: Exception) -> ChartqError:
    match error:
        case ChartqError():
            return error
        case RequestValidationError():
            errors = [e | {"loc": e["loc"][1:]} for e in error.errors()]
            return Invalid("invalid_request", explain_validation(errors))
        case HTTPException():
            code = HTTPStatus(error.status_code).name.lower()
            where = f"{request.method} {request.url.path[:200]}"
            detail = f"{error.detail}: {where}. The routes are listed at /docs."
            return ChartqError(code, detail, error.status_code)
        case RedisError():
            return ChartqError("queue_unavailable", "Redis cannot be reached. Try again.", 503)
        case ClientDisconnect():
            return ChartqError("incomplete_request", "The request's body was cut short.", 400)
        case _:
            return ChartqError("internal", "chartq failed. The gateway's log has more.")
