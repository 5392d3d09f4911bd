"""Runs the console: the web server in a thread of its own, and the machine in the caller's."""

import logging
import queue
import tempfile
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path

from mark1.console.channel import Channel
from mark1.console.classroom import Classroom, ConsolePlan
from mark1.console.examples import LARGEST_PICTURE
from mark1.console.listening import listen, server_for, url_of
from mark1.console.orders import ALL_GROUPS, obey, outcome
from mark1.console.pupils import teacher_orders
from mark1.console.pupils.teacher import ClassPlan, TeacherRoom, opening
from mark1.console.rig_controls import follow_controls
from mark1.console.store import DATABASE, Store, free_store
from mark1.console.view import view
from mark1.console.web import application
from mark1.errors import InputError
from mark1.text import typed

_LOOPBACK = "127.0.0.1"
_log = logging.getLogger("mark1")


def serve(
    plan: ConsolePlan,
    http_port: int,
    stop: threading.Event,
    opened: Callable[[str], object],
    pupils: ClassPlan | None = None,
) -> None:
    """Serve until `stop` is set. `opened` is told the page's address."""
    channel = Channel()
    channel.publish({"busy": "Warming up: the cards are being drawn."})
    if plan.run and (plan.run / DATABASE).is_file():
        store, plan = Store(plan.run), replace(plan, run=None)
        store.read()  # If it is in use, say so before a browser opens.
    else:
        store = free_store(plan.runs)
    with ExitStack() as stack:
        stack.enter_context(closing(store))
        for_class = pupils and stack.enter_context(opening(pupils, store.folder, http_port))
        address = stack.enter_context(_web_server(channel, http_port))
        stack.enter_context(_waits_explained(channel))
        # No browser opens for a run or a rig that is about to be refused.
        if not (doubtful := plan.run or plan.port):
            opened(address)
        room = TeacherRoom(plan, store, channel, for_class) if for_class else Classroom(plan, store)
        stack.enter_context(closing(room.rig))
        if doubtful:
            opened(address)
        if isinstance(room, TeacherRoom):
            stack.enter_context(room.teaching())
        try:
            _operate(room, channel, stop)
        finally:
            saved = _autosave_at_the_end(room)
        if not saved:
            _log.warning("The console goes on. Make room on a disk, or end it again to give up.")
            stop.clear()
            _operate(room, channel, stop)
            if not _autosave_at_the_end(room):
                raise InputError("The last changes in the console are lost.")


def _operate(room: Classroom, channel: Channel, stop: threading.Event) -> None:
    def show() -> None:
        channel.pictures = {picture.key: picture for picture in room.workspace.examples.pictures}
        channel.publish({**view(room), "busy": None})

    groups = (*ALL_GROUPS, teacher_orders) if isinstance(room, TeacherRoom) else ALL_GROUPS
    show()
    while not stop.is_set():
        try:
            order = channel.orders.get(timeout=room.playback.rest_s())
        except queue.Empty:
            pass
        else:
            reply = outcome(order.name, partial(obey, room, order.name, order.arguments, groups))
            show()
            order.reply.set_result(reply)
        health = room.rig.view(), room.trouble
        room.autosave()
        moved = room.advance(lambda: not channel.orders.empty()) | follow_controls(room)
        if moved or health != (room.rig.view(), room.trouble):
            show()


def _autosave_at_the_end(room: Classroom) -> bool:
    """Write to the workspace's folder or, failing that, to a temporary one."""
    room.finish_telling()
    room.autosave(at_once=True)
    if not room.trouble:
        _log.info("The machines and examples are kept in %s.", room.store.folder)
        return True
    _log.warning(room.trouble)
    try:
        with closing(Store(Path(tempfile.mkdtemp(prefix="mark1-console-")))) as spare:
            spare.write(room.files())
    except (OSError, InputError):
        return False
    command = typed(["mark1", "console", str(spare.folder)])
    _log.warning(f"All is kept in a temporary folder instead. Go on from there with: {command}")
    return True


@contextmanager
def _web_server(channel: Channel, port: int) -> Iterator[str]:
    listener = listen(_LOOPBACK, port)
    server = server_for(application(channel), 2 * LARGEST_PICTURE)
    thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
    thread.start()
    try:
        yield url_of(listener)
    finally:
        server.should_exit = True
        thread.join(timeout=2)


@contextmanager
def _waits_explained(channel: Channel) -> Iterator[None]:
    """What the machine's thread would tell the terminal, such as that it is compiling."""
    machine_thread = threading.get_ident()

    class ToThePage(logging.Handler):
        def emit(self, record: logging.LogRecord) -> None:
            if record.thread == machine_thread and record.levelno == logging.INFO:
                channel.publish({"busy": record.getMessage()})

    _log.addHandler(handler := ToThePage())
    try:
        yield
    finally:
        _log.removeHandler(handler)
