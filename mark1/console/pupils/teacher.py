"""The teacher's classroom while pupils can join, and what the teacher's page shows of them."""

import socket
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from functools import cache, lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import segno

from mark1.console.channel import Channel
from mark1.console.classroom import CLASS_FOLDER, Classroom, ConsolePlan
from mark1.console.listening import listen, url_of
from mark1.console.narration.figures import percent, scored_cards
from mark1.console.pupils.address import choose_address, private_addresses
from mark1.console.pupils.device import Device
from mark1.console.pupils.limits import MOST_DEVICES
from mark1.console.pupils.memory import level_memory
from mark1.console.pupils.register import Register
from mark1.console.pupils.server import PupilServer
from mark1.console.pupils.together import ClassMachine
from mark1.console.records import StoredMachine
from mark1.console.store import Store
from mark1.errors import InputError
from mark1.text import counted


class ClassPlan(NamedTuple):
    """What the command line asked for."""

    address: str | None
    invite: Callable[[str], object]
    """It is told the pupils' link, and each new one."""


class Opening(NamedTuple):
    register: Register
    listener: socket.socket
    invite: Callable[[str], object]


@contextmanager
def opening(plan: ClassPlan, folder: Path, teachers_port: int) -> Iterator[Opening]:
    """Take the port after the teacher's. A class that is still open keeps its link, if it can."""
    with closing(Register(folder / CLASS_FOLDER)) as register:
        last, usual = register.record, teachers_port and (teachers_port + 1) % 2**16
        address = choose_address(plan.address, last.address)
        try:
            listener = listen(address, last.port if last.secret and last.port else usual)
        except OSError as error:
            raise InputError(
                f"This computer cannot listen at {address}. Give one of its own addresses with "
                "--class-host, or leave that option out."
            ) from error
        with listener:
            register.change(address=address, port=listener.getsockname()[1])
            yield Opening(register, listener, plan.invite)


class TeacherRoom(Classroom):
    shares_the_computer = True

    def __init__(self, plan: ConsolePlan, store: Store, channel: Channel, opened: Opening) -> None:
        self.register, self._listener, self._invite = opened
        self._channel, self._url = channel, url_of(self._listener)
        self._others = [a for a in private_addresses() if a != self.register.record.address]
        # A pupil starts where the command does, but with no rig and no saved run.
        pupils_plan = ConsolePlan(plan.setup, seed=plan.seed)
        self.pupils = PupilServer(pupils_plan, self.register, self._show_class)
        super().__init__(plan, store)
        self._shared = ""
        self._share_machine()

    @contextmanager
    def teaching(self) -> Iterator[None]:
        with level_memory(), self.pupils.serving(self._listener):
            self.open_class()
            yield

    @property
    def link(self) -> str | None:
        secret = self.register.record.secret
        return secret and self._url + secret

    def open_class(self) -> None:
        self.register.open_class()
        self.pupils.catch_up()
        self._invite(str(self.link))

    def delete_class(self) -> None:
        self.register.close_class()
        self.pupils.catch_up()

    def autosave(self, at_once: bool = False) -> None:
        super().autosave(at_once)
        self._share_machine()

    def _share_machine(self) -> None:
        if (stored := self.history.present.machines[-1]).key != self._shared:
            self.pupils.machine = ClassMachine(stored, scored_cards(self.session))
            self._shared = stored.key

    def _show_class(self) -> None:
        record, link = self.register.record, self.link
        fooling, playing = record.fooling(), record.playing
        self._channel.tray = self.register.pictures
        self._channel.publish(
            {
                "link": link and {"url": link, "code": _qr_code(link), "others": self._others},
                "devices": [_row(device) for device in self.pupils.devices.values()],
                "class": {
                    "paused": record.paused,
                    "turnedAway": list(self.register.turned_away),
                },
                "tray": record.tray,
                "round": record.round
                and {
                    "number": record.round.number,
                    "devices": sorted({card.device for card in fooling}),
                    "cards": len(fooling),
                    "waiting": [c.id for c in fooling[len(playing.let_in) :]] if playing else [],
                    "result": record.round.result,
                },
            }
        )


def _row(device: Device) -> dict[str, Any]:
    """It holds no text of the pupil's, since the class sees it."""
    contents = device.own.contents
    score = _score(contents.machines[-1]) if contents else {"score": None}
    return {"number": device.number, "here": device.pages > 0, **score}


@lru_cache(2 * MOST_DEVICES)
def _score(machine: StoredMachine) -> dict[str, str]:
    record = machine.read_record()
    cards = "own cards" if record.notes.class_ids else f"{record.classes} classes"
    return {"score": percent(record.accuracy), "on": f"{cards}, {counted(record.epochs, 'epoch')}"}


@cache
def _qr_code(link: str) -> list[str]:
    """Its rows, with 1 for a dark square, and the white border."""
    rows = segno.make_qr(link, error="m").matrix_iter()
    return ["".join(map(str, row)) for row in rows]
