"""The teacher's orders about the class: the tray, rounds, and the pupils' devices."""

from mark1.console.examples import Picture
from mark1.console.narration import learning
from mark1.console.narration.figures import joined, percent, score, scored_cards
from mark1.console.orders.order import order
from mark1.console.practice import practise
from mark1.console.pupils.register import Round, SentCard
from mark1.console.pupils.teacher import TeacherRoom
from mark1.errors import InputError
from mark1.text import counted


@order()
def let_in(room: TeacherRoom, ids: list[int]) -> None:
    """Cards are named one by one, so that none gets in which came after the teacher looked."""
    cards, labels = room.register.waiting(ids), room.session.run.labels
    fitting = [(card, picture) for card, picture in cards if card.label in labels]
    if fitting:
        room.change("letting cards in", lambda: _add_to_deck(room, fitting))
        room.autosave(at_once=True)
        if room.trouble:
            raise InputError(f"{room.trouble} The cards stay in the tray too.")
        room.register.take_out([card.id for card, _ in fitting], let_in=True)
        room.pupils.catch_up()
    if strays := [card.label for card, _ in cards if card.label not in labels]:
        raise InputError(
            f"This machine has no class “{strays[0]}”, so the tray keeps "
            f"{counted(len(strays), 'card')}. Under “Machines”, go back to one that has."
        )


@order()
def throw_away(room: TeacherRoom, ids: list[int]) -> None:
    room.register.take_out(ids, let_in=False)
    room.pupils.catch_up()


@order()
def start_round(room: TeacherRoom) -> None:
    if room.session.knows_nothing:
        raise InputError("This machine knows nothing yet, so anybody can fool it. Press Run first.")
    if not (record := room.register.record).playing:
        room.playback.pause()
        room.register.change(round=Round(record.round.number + 1 if record.round else 1))
        room.pupils.catch_up()


@order()
def end_round(room: TeacherRoom, anyway: bool = False) -> None:
    """Retrain on the cards that fooled it and were let in. `anyway`, even if they are gone."""
    if playing := room.register.record.playing:
        result = room.change("the retraining", lambda: _retrain(room, playing, anyway))
        room.register.change(round=playing._replace(let_in=(), result=result))
        room.pupils.catch_up()


@order("showing a pupil's machine")
def project(room: TeacherRoom, device: int) -> None:
    """A copy, so that nothing which the pupil does later reaches the projector."""
    found = room.pupils.devices.get(device)
    if not (found and (contents := found.own.contents)):
        raise InputError(f"Device {device} has no machine of its own.")
    room.playback.clear()
    left = room.session.notes.name
    room.workspace.show_copy(contents, f"device {device}")
    back = f"Undo brings back “{left}”."
    room.playback.changed(
        joined(f"This is a copy of the machine of device {device}.", score(room.session), back)
    )


@order()
def pause_class(room: TeacherRoom, paused: bool) -> None:
    room.register.change(paused=paused)
    room.pupils.catch_up()


@order()
def remove_device(room: TeacherRoom, device: int) -> None:
    room.register.remove(device)
    room.pupils.catch_up()


@order()
def let_join(room: TeacherRoom, address: str) -> None:
    room.register.let_join(address)
    room.pupils.catch_up()


@order()
def close_class(room: TeacherRoom) -> None:
    room.delete_class()


@order()
def open_class(room: TeacherRoom) -> None:
    room.open_class()


def _add_to_deck(room: TeacherRoom, cards: list[tuple[SentCard, Picture]]) -> None:
    labels = room.session.run.labels
    taught = [(picture, labels.index(card.label)) for card, picture in cards]
    room.workspace.add_cards(taught)
    room.playback.changed(None)
    if len(taught) == 1:
        ((picture, label),) = taught
        room.playback.hold(picture.ink, label, picture)
    if not room.playback.motion:
        said = f"The deck has {counted(len(taught), 'new card')} from the class."
        room.playback.said = joined(said, learning.how_to_teach(room.session))


def _retrain(room: TeacherRoom, playing: Round, anyway: bool) -> dict[str, object]:
    session = room.session
    in_deck = {picture.key: (picture.ink, label) for picture, label in room.workspace.brought()}
    cards = [in_deck[key] for key in {card.key: 0 for card in playing.let_in} if key in in_deck]
    if playing.let_in and not (cards or anyway):
        raise InputError(
            "This machine does not have the cards of the round. Under “Machines”, go back to "
            "the one that was fooled."
        )

    def scores() -> tuple[int, str]:
        right = sum(session.look(ink).answer == label for ink, label in cards)
        return right, percent(session.accuracy())

    before = scores()
    room.playback.pause()
    if cards:
        practise(session, cards, session.accuracy())
        session.mark("retrained", "It was retrained on cards that had fooled it.")
    after = scores()
    room.playback.changed(
        f"Of the {counted(len(cards), 'card')} that fooled it, it now gets {after[0]} right. "
        f"On {scored_cards(session)} it went from {before[1]} to {after[1]}."
        if cards
        else "The deck has no card that fooled the machine, so it stays as it was."
    )
    return {
        "devices": sorted({card.device for card in playing.let_in}),
        "cards": len(cards),
        "right": [before[0], after[0]],
        "score": [before[1], after[1]],
        "scoredCards": scored_cards(session),
    }
