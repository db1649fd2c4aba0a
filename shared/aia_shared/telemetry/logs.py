"""Log set-up."""

import logging

import structlog


def get_logger() -> structlog.stdlib.BoundLogger:
    """A logger that is silent until the program that runs us sets up logging."""
    logger: structlog.stdlib.BoundLogger = structlog.wrap_logger(
        _LOGGER,
        wrapper_class=structlog.stdlib.BoundLogger,
        processors=[
            structlog.stdlib.filter_by_level,
            structlog.contextvars.merge_contextvars,
            structlog.stdlib.add_log_level,
            structlog.processors.TimeStamper(fmt="iso"),
            structlog.processors.JSONRenderer(),
        ],
    )
    return logger


def log_to_stderr(level: str = "INFO") -> None:
    """One JSON object a line, as a long-running service writes them."""
    _LOGGER.handlers = [logging.StreamHandler()]
    _LOGGER.setLevel(level.upper())
    _LOGGER.propagate = False


_LOGGER = logging.getLogger("aia")
_LOGGER.addHandler(logging.NullHandler())
