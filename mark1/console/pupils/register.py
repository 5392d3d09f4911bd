"""What is stored of a class: its secret, its members, the tray and the round."""

import hmac
import secrets
import threading
from collections.abc import Iterable
from ipaddress import ip_address
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import BaseModel

from mark1.console.examples import Picture
from mark1.console.pupils import limits
from mark1.console.store import Store, key_of
from mark1.errors import InputError

SECRET_LETTERS = "23456789abcdefghjkmnpqrstuvwxyz"
"""None that looks like another."""
SECRET_LENGTH = 10
CLOSED = "This class is closed. Ask your teacher for the new link."
REMOVED = "Your teacher has removed this device from the class."


class Member(NamedTuple):
    number: int
    address: str


class SentCard(NamedTuple):
    id: int
    device: int
    key: str
    label: str
    answer: str | None
    round: int | None
    """The round in which it fooled the machine, if it did."""


class Round(NamedTuple):
    number: int
    let_in: tuple[SentCard, ...] = ()
    """The cards that fooled the machine, once they have left the tray for the deck."""
    result: dict[str, Any] | None = None


class ClassRecord(BaseModel, frozen=True):
    secret: str | None = None
    """None once the class is closed."""
    address: str | None = None
    port: int | None = None
    members: dict[str, Member] = {}
    """By a hash of the device's cookie."""
    barred: frozenset[str] = frozenset()
    """The hashes and addresses of devices that were removed."""
    shared: frozenset[str] = frozenset()
    """Addresses from which the teacher lets any number of devices join."""
    joined: int = 0
    sent: int = 0
    tray: tuple[SentCard, ...] = ()
    paused: bool = False
    round: Round | None = None

    @property
    def playing(self) -> Round | None:
        return self.round if self.round and not self.round.result else None

    def fooling(self) -> list[SentCard]:
        """The cards that count in the round that is on: all but those that were thrown away."""
        if not (playing := self.playing):
            return []
        return [*playing.let_in, *(card for card in self.tray if card.round == playing.number)]

    def room_at(self, address: str) -> int:
        """How many devices may come from there."""
        shared = address in self.shared or ip_address(address).is_loopback
        return limits.MOST_DEVICES if shared else limits.MOST_DEVICES_AT_AN_ADDRESS


class Register:
    """Any thread may use it. A change is on disk before `record` shows it."""

    def __init__(self, folder: Path) -> None:
        self.folder, self._store, self._lock = folder, Store(folder), threading.RLock()
        self.turned_away: dict[str, str] = {}
        """The hash of the last device that was refused at each address."""
        try:
            record = ClassRecord.model_validate_json(self._store.read() or b"{}")
        except ValueError as error:
            raise InputError(
                f"The class in {folder} is damaged. Move that folder elsewhere to start afresh."
            ) from error
        files = {card.key: self._store.read(card.key) for card in record.tray}
        self.pictures = {key: Picture(key, content) for key, content in files.items() if content}
        sound = tuple(card for card in record.tray if card.key in self.pictures)
        self.record = record.model_copy(update={"tray": sound})

    def change(self, picture: Picture | None = None, **news: Any) -> None:
        with self._lock:
            record = self.record.model_copy(update=news)
            known = self.pictures | ({picture.key: picture} if picture else {})
            pictures = {card.key: known[card.key] for card in record.tray}
            files = {key: each.content for key, each in pictures.items()}
            self._store.write(record.model_dump_json().encode(), files)
            self.pictures, self.record = pictures, record

    # The class

    def open_class(self) -> None:
        if not self.record.secret:
            letters = (secrets.choice(SECRET_LETTERS) for _ in range(SECRET_LENGTH))
            self.change(secret="".join(letters))

    def close_class(self) -> None:
        self.change(**dict(ClassRecord(address=self.record.address, port=self.record.port)))
        self.turned_away = {}

    # Devices

    def new_cookie(self) -> str:
        """It proves that a browser has had the link. Nothing is stored until that browser joins."""
        return self._signed(secrets.token_hex(16))

    def identify(self, cookie: str) -> str | None:
        """The cookie's hash, if this class gave it out."""
        true = self._signed(cookie.partition(".")[0]).encode()
        good = self.record.secret and hmac.compare_digest(cookie.encode(), true)
        return key_of(true) if good else None

    def join(self, cookie: str, address: str) -> int:
        """The device's number."""
        with self._lock:
            record = self.record
            if not (device := self.identify(cookie)):
                raise InputError(CLOSED)
            if device in record.members:
                return record.members[device].number
            if len(record.members) >= limits.MOST_DEVICES:
                raise InputError(f"The class is full: it has {limits.MOST_DEVICES} devices.")
            removed = record.barred & {device, address}
            there = sum(member.address == address for member in record.members.values())
            if removed or there >= record.room_at(address):
                self.turned_away = self.turned_away | {address: device}
                raise InputError(REMOVED if removed else "Ask your teacher to let this device in.")
            member = Member(record.joined + 1, address)
            self.change(members=record.members | {device: member}, joined=member.number)
            return member.number

    def remove(self, number: int) -> None:
        """With its cards. Its address is barred too, or a new cookie would bring it back."""
        with self._lock:
            record = self.record
            for device, member in record.members.items():
                if member.number == number:
                    self.change(
                        members={
                            key: each for key, each in record.members.items() if key != device
                        },
                        barred=record.barred | {device, member.address},
                        tray=tuple(card for card in record.tray if card.device != number),
                    )

    def let_join(self, address: str) -> None:
        with self._lock:
            record, away = self.record, dict(self.turned_away)
            if device := away.pop(address, None):
                crowded = not record.barred & {device, address}
                shared = record.shared | {address} if crowded else record.shared
                self.change(barred=record.barred - {device, address}, shared=shared)
                self.turned_away = away

    # The tray

    def send(self, device: int, picture: Picture, label: str, answer: str | None) -> SentCard:
        """A card that is sent twice waits once, with its last label."""
        with self._lock:
            record = self.record
            if device not in (member.number for member in record.members.values()):
                raise InputError(REMOVED)
            tray = [
                card for card in record.tray if (card.device, card.key) != (device, picture.key)
            ]
            if sum(card.device == device for card in tray) >= limits.MOST_WAITING:
                raise InputError(
                    f"{limits.MOST_WAITING} of your cards are in the tray already. Wait until "
                    "your teacher has looked at them."
                )
            fooled = record.playing.number if record.playing and answer != label else None
            card = SentCard(record.sent + 1, device, picture.key, label, answer, fooled)
            self.change(Picture(picture.key, picture.content), tray=(*tray, card), sent=card.id)
            return card

    def waiting(self, ids: Iterable[int]) -> list[tuple[SentCard, Picture]]:
        with self._lock:
            wanted = set(ids)
            return [(c, self.pictures[c.key]) for c in self.record.tray if c.id in wanted]

    def take_out(self, ids: Iterable[int], let_in: bool) -> None:
        with self._lock:
            record, gone = self.record, set(ids)
            round_ = record.round
            if let_in and (playing := record.playing):
                counted = (c for c in record.tray if c.id in gone and c.round == playing.number)
                round_ = playing._replace(let_in=(*playing.let_in, *counted))
            self.change(tray=tuple(c for c in record.tray if c.id not in gone), round=round_)

    def _signed(self, name: str) -> str:
        signature = hmac.digest(str(self.record.secret).encode(), name.encode(), "sha256")
        return f"{name}.{signature[:16].hex()}"
