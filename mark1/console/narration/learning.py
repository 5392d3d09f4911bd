"""Sentences on how the machine's learning goes."""

from mark1.console.narration.figures import joined, score
from mark1.console.session import Session
from mark1.durations import in_words
from mark1.report.wording import learning_seconds
from mark1.runs.framing import framing_in_words
from mark1.text import counted


def how_to_teach(session: Session, again: bool = False) -> str:
    if session.empty_classes:
        return f"Under “Our classes”, add examples to “{session.empty_classes[0]}”."
    button = "Next mistake" if session.setup.by_hand else "Run"
    return f"Press {button} to teach it{' again' * again}."


def at_rest(session: Session) -> str:
    if not session.knows_nothing:
        return joined(score(session), "Draw on the card, or drop a picture on it.")
    return (
        f"None of the {session.run.weights.size:,} pots has been turned, so the machine knows "
        f"nothing. {how_to_teach(session)}"
    )


def under_way(session: Session, hurry: bool) -> str:
    return joined(
        f"The machine is practising on {counted(len(session.cards_to_learn()), 'card')}.",
        score(session, "now gets"),
        "You need not wait: draw on the card" + (", or press Flat out." if hurry else "."),
    )


def paused(session: Session) -> str:
    return joined("The machine has paused.", score(session), "Draw on the card, or let it go on.")


def epoch_ended(session: Session) -> str:
    ended, cards = session.run.curve[-1], counted(len(session.cards_to_learn()), "card")
    if ended.corrections:
        return joined(
            f"Epoch {ended.epoch:,}, a pass through all {cards}, had "
            f"{counted(ended.errors, 'wrong answer')} and "
            f"{counted(ended.corrections, 'correction')}.",
            score(session),
        )
    noisy = _noise_tips_sums(session)
    return joined(
        f"Epoch {ended.epoch:,} needed no correction"
        + (", but noise can still tip a close sum." if noisy else f": it has learned its {cards}."),
        score(session),
        _in_closing(session),
    )


def stalled(session: Session, patience: int) -> str:
    if session.run.config.training.rule in ("hebb", "gamma"):
        why = ", and this rule never ends by itself"
    elif session.setup.damage() != session.setup.mended().damage():
        why = ". With this damage, it may never be sure of every card"
    else:
        why = ", though it is not sure of every card"
    return joined(
        f"It has learned what it can: {patience} more epochs did no better{why}.",
        score(session),
        _in_closing(session),
    )


def closing_turn(session: Session) -> str:
    return joined(
        f"Training ended after epoch {session.run.state.epochs:,}, and the motors turned each pot "
        "to the mean of all the places where it has stood.",
        score(session),
    )


def practised(session: Session, label: int, cards: int | None) -> str:
    name = session.run.labels[label]
    if cards is None:
        return joined(
            f"The machine cannot learn to call this “{name}” without forgetting other cards, so "
            "its pots stay as they were.",
            score(session),
        )
    return joined(
        f"Your card is in the deck, and the machine has practised on {counted(cards, 'card')}.",
        f"Now it says “{name}”.",
        score(session),
    )


def no_mistake(session: Session) -> str:
    cards = counted(len(session.cards_to_learn()), "card")
    noisy = _noise_tips_sums(session)
    return joined(
        f"No mistake is left among its {cards}" + (", when they are held still." if noisy else "."),
        "In quick succession, noise tips some sums." if noisy else "",
        score(session),
        "Now draw one of your own.",
    )


def _noise_tips_sums(session: Session) -> bool:
    """For a machine that makes no mistake in training, and is scored on those very cards."""
    return not session.unseen and session.accuracy() != 1


def _in_closing(session: Session) -> str:
    """How the examples were looked at or, with rendered cards, how long the training took."""
    if not session.setup.own:
        taken = in_words(learning_seconds(session.run))
        return f"That took {taken} of machine time. Now draw one of your own."
    choice, blanks = session.run.history.origin.framing_choice, session.blanks_left_out
    return joined(
        framing_in_words(choice.framing) if choice else "",
        f"That needed a new machine, and “{session.replaces}” is kept." if session.replaces else "",
        f"It leaves out {counted(blanks, 'blank example')}." if blanks else "",
    )
