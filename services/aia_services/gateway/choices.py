"""Routes that tell a caller what it may choose."""

from fastapi import APIRouter, HTTPException

from aia_services.gateway.context import Gateway
from aia_services.gateway.messages import Choices
from aia_shared.errors import InputError
from aia_shared.framework import Framework

router = APIRouter(prefix="/v1", tags=["Catalog"])


@router.get("/catalog")
async def get_catalog(gateway: Gateway) -> Choices:
    """List the targets, judges and frameworks that the operator configured, and the limits."""
    catalog = gateway.catalog
    return Choices(
        targets={name: spec.label for name, spec in catalog.targets.items()},
        judges={name: spec.label for name, spec in catalog.judges.items()},
        frameworks={name: each.framework.title for name, each in catalog.frameworks.items()},
        default_judges=catalog.default_judges,
        default_framework=catalog.default_framework,
        limits=catalog.config.limits.model_dump(),
    )


@router.get("/frameworks/{name}")
async def get_framework(gateway: Gateway, name: str) -> Framework:
    """Fetch a framework's labels, criteria and thresholds."""
    try:
        return gateway.catalog.framework(name)
    except InputError as error:
        raise HTTPException(404, str(error)) from None
