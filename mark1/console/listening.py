"""Listening for pages: the socket, its address, and the server that answers on it."""

import asyncio
import logging
import socket
from typing import Any

import uvicorn
from starlette.types import ASGIApp


def listen(address: str, port: int) -> socket.socket:
    """At that port or, if it is busy, at a free one."""
    family = socket.AF_INET6 if ":" in address else socket.AF_INET
    try:
        listener = socket.create_server((address, port), family=family)
    except OSError:
        listener = socket.create_server((address, 0), family=family)
        logging.getLogger("mark1").info(
            "Port %d is not free, so the console has taken another.", port
        )
    # Or a reply would wait 40 ms for the view before it to be acknowledged.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def url_of(listener: socket.socket) -> str:
    address, port, *_ = listener.getsockname()
    return f"http://{f'[{address}]' if ':' in address else address}:{port}/"


def server_for(app: ASGIApp, largest_message: int, **options: Any) -> uvicorn.Server:
    logging.getLogger("uvicorn.error").addFilter(_is_a_fault)
    config = uvicorn.Config(
        app,
        lifespan="off",
        log_config=None,
        access_log=False,
        proxy_headers=False,  # or a visitor could say where it comes from
        ws_max_size=largest_message,
        ws_per_message_deflate=False,
        timeout_graceful_shutdown=1,
        **options,
    )
    return uvicorn.Server(config)


def _is_a_fault(record: logging.LogRecord) -> bool:
    """A visitor's bad request is none, and nor is a request that Ctrl-C has cut short."""
    cancelled = record.exc_info and record.exc_info[0] is asyncio.CancelledError
    ending = cancelled or "graceful shutdown" in str(record.msg)
    return record.levelno >= logging.ERROR and not ending
