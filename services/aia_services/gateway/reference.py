"""The OpenAPI document, and a page made from it that needs no script and no other host."""

from importlib import resources
from typing import Any

import jinja2
from fastapi import APIRouter, FastAPI, Request
from fastapi.openapi.utils import get_openapi
from fastapi.responses import HTMLResponse, JSONResponse

from aia_services.gateway.access import OPEN_PATHS

router = APIRouter(include_in_schema=False)

_POLICY = "default-src 'none'; style-src 'unsafe-inline'"


def openapi_document(app: FastAPI) -> dict[str, Any]:
    if app.openapi_schema is None:
        document = get_openapi(
            title=app.title, version=app.version, description=app.description, routes=app.routes
        )
        # Tokens are checked ahead of the routes, where FastAPI cannot see it.
        document["components"]["securitySchemes"] = {"token": {"type": "http", "scheme": "bearer"}}
        for path, operations in document["paths"].items():
            for operation in operations.values():
                operation["security"] = [] if path in OPEN_PATHS else [{"token": []}]
        app.openapi_schema = document
    return app.openapi_schema


@router.get("/openapi.json")
async def get_document(request: Request) -> JSONResponse:
    return JSONResponse(openapi_document(request.app))


@router.get("/docs")
async def get_page(request: Request) -> HTMLResponse:
    source = resources.files("aia_services.gateway").joinpath("reference.html.j2")
    template = jinja2.Environment(autoescape=True).from_string(source.read_text("utf-8"))
    page = template.render(api=openapi_document(request.app))
    return HTMLResponse(page, headers={"Content-Security-Policy": _POLICY})
