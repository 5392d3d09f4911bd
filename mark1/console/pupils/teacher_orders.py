"""The teacher's orders about the class: the tray, rounds, and the pupils' devices."""

from mark1.console.narration import how_to_teach, joined, percent, score, scored_cards
from mark1.console.orders import Outcome, order
from mark1.console.pupils.register import Round
from mark1.console.pupils.teacher import TeacherRoom
from mark1.console.session import Session
from mark1.errors import InputError
from mark1.text import counted


@order("letting cards in")
def let_in(room: TeacherRoom, ids: list[int]) -> Outcome:
    """Cards are named one by one, so that none gets in which came after the teacher looked."""
    cards, labels = room.register.waiting(ids), room.session.run.labels
    fitting = [(card, picture) for card, picture in cards if card.label in labels]
    strays = [card.label for card, _ in cards if card.label not in labels]
    given = [(picture, labels.index(card.label)) for card, picture in fitting]
    room.give(given)
    if len(given) == 1:
        picture, label = given[0]
        room.playback.hold(picture.ink, label, picture)

    def take_out() -> None:
        room.register.take_out([card.id for card, _ in fitting], let_in=True)
        room.pupils.catch_up()
        if strays:
            raise InputError(
                f"This project has no class “{strays[0]}”, so the tray still holds "
                f"{counted(len(strays), 'card')}. Under Projects, open one that has."
            )

    if room.playback.motion or not given:
        return Outcome(once_written=take_out)
    said = f"The deck has {counted(len(given), 'new card')} from the class."
    return Outcome(joined(said, how_to_teach(room.session)), once_written=take_out)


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


@order("the retraining")
def end_round(room: TeacherRoom, anyway: bool = False) -> Outcome:
    """Run, now that the cards that fooled it are in the deck. `anyway`, even if they are gone."""
    playing, session = room.register.record.playing, room.session
    if not playing:
        return Outcome()
    keys = {card.key for card in playing.let_in} & {picture.key for picture, _ in session.given}
    if playing.let_in and not (keys or anyway):
        raise InputError(
            "This project does not have the cards of the round. Under Projects, open the one that "
            "was fooled."
        )
    room.playback.pause()
    right, scores = [len(keys & session.learned())], [percent(session.accuracy())]
    if keys:
        room.playback.run_to_the_end()
    right.append(len(keys & session.learned()))
    scores.append(percent(session.accuracy()))
    result = {
        "devices": sorted({card.device for card in playing.let_in}),
        "cards": len(keys),
        "right": right,
        "score": scores,
        "scoredCards": scored_cards(session),
    }

    def close_round() -> None:
        room.register.change(round=playing._replace(let_in=(), result=result))
        room.pupils.catch_up()

    said = (
        f"Of the {counted(len(keys), 'card')} that fooled it, it now gets {right[1]} right. "
        f"On {scored_cards(session)} it went from {scores[0]} to {scores[1]}."
    )
    if not keys:
        said = "The deck has no card that fooled the machine, so it stays as it was."
    return Outcome(said, once_written=close_round)


@order()
def show_pupils_project(room: TeacherRoom, device: int) -> str:
    """A copy, so that nothing which the pupil does later reaches the projector."""
    found = room.pupils.devices.get(device)
    if not (found and found.own.latest):
        raise InputError(f"Device {device} has no machine of its own.")
    left, session = room.project.name, Session.of(found.own.latest.snapshot)
    room.open(*room.find_or_add(session, f"Device {device}", room.workspace.listed(), named=True))
    return joined(
        f"This is a copy of the project of device {device}.",
        score(room.session),
        f"“{left}” is under Projects.",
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
