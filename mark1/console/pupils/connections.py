"""Limits on what a device can make the server do before any request or order is seen."""

import sys
from contextlib import suppress
from time import thread_time
from typing import Any

from uvicorn.protocols.http.h11_impl import H11Protocol
from uvicorn.protocols.websockets.websockets_sansio_impl import WebSocketsSansIOProtocol

from mark1.console.pupils import limits
from mark1.console.pupils.register import Register

_SLICE = 4096
_STRANGER_S = limits.Rate(0.001, 0.02)


def limited(register: Register) -> type[H11Protocol]:
    """uvicorn's own limit is on all connections together, which one device could use up."""

    class Limited(H11Protocol):
        def connection_made(self, transport: Any) -> None:
            super().connection_made(transport)
            address = self.client[0] if self.client else None
            others: set[Any] = self.connections
            there = sum(bool(each.client) and each.client[0] == address for each in others)
            if not address or there > limits.MOST_CONNECTIONS * register.record.room_at(address):
                transport.abort()

    return Limited


class Metered(WebSocketsSansIOProtocol):
    """A WebSocket that is cut if reading it takes too long, as with pings by the thousand."""

    def connection_made(self, transport: Any) -> None:
        super().connection_made(transport)
        self._until_let_in = limits.Allowance(_STRANGER_S)

    def data_received(self, data: bytes) -> None:
        # The server puts the device's allowance in the scope, which comes with the handshake.
        reading = getattr(self, "scope", {}).get("reading", self._until_let_in)
        for start in range(0, len(data), _SLICE):
            if self.transport.is_closing():
                return
            if reading.wait_s():
                return self.transport.abort()
            began_s = thread_time()
            super().data_received(data[start : start + _SLICE])
            reading.spend(thread_time() - began_s)


def allow_many() -> None:
    """macOS starts a program with room for 256 files and connections, too few for a class."""
    if sys.platform != "win32":
        import resource

        now, most = resource.getrlimit(resource.RLIMIT_NOFILE)
        with suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_NOFILE, (max(now, 4096), most))
