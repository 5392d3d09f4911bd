"""Sentences on how the machine's learning goes."""

from mark1.console.narration.figures import cards_learned, got_worse, joined, percent, score
from mark1.console.session import Session
from mark1.console.setup import damage_in
from mark1.durations import in_words
from mark1.report.wording import learning_seconds
from mark1.text import counted

_GOOD_ESTIMATE = 0.8


def how_to_teach(session: Session, again: bool = False) -> str:
    if session.empty_classes:
        return f"Draw an example of “{session.empty_classes[0]}”, and press its Add card."
    button = "Next mistake" if session.setup.by_hand else "Run"
    return f"Press {button} to teach it again." if again else f"Press {button} to teach it."


def at_rest(session: Session) -> str:
    if not session.knows_nothing:
        return joined(score(session), "Draw on the card, or drop a picture on it.")
    return (
        f"None of the {session.run.weights.size:,} pots has been turned, so the machine knows "
        f"nothing. {how_to_teach(session)}"
    )


def under_way(session: Session, hurry: bool) -> str:
    return joined(
        f"The machine is practising on {counted(session.deck_size, 'card')}.",
        score(session, "now gets"),
        "You need not wait: draw on the card" + (", or choose Flat out." if hurry else "."),
    )


def paused(session: Session) -> str:
    return joined("The machine has paused.", score(session), "Draw on the card, or let it go on.")


def ended(session: Session, patience: int | None, before: float | None, restarted: bool) -> str:
    """`patience` is the epochs that did no better, if that ended it. `before` is its old score."""
    state, last = session.run.state, session.run.curve[-1]
    if got_worse(session, before) and not restarted:
        return joined(
            f"Training made it worse: it got {percent(before)}.",
            score(session, "now gets"),
            cards_learned(session) if session.rendered else "",
            "Undo takes the training back.",
        )
    if state.before_end:
        how = f"After epoch {last.epoch:,}, each pot was turned to the mean of all its places."
    elif patience:
        how = f"It has learned what it can: {patience} more epochs did no better{_why(session)}."
    elif last.corrections:
        return joined(
            f"Epoch {last.epoch:,}, a pass through all {counted(session.deck_size, 'card')}, had "
            f"{counted(last.errors, 'wrong answer')} and "
            f"{counted(last.corrections, 'correction')}.",
            score(session),
        )
    else:
        how = f"Epoch {last.epoch:,} needed no correction: it has learned its cards."
    if session.setup.own:
        return joined(how, score(session), _on_new_cards(session), _on_examples(session, restarted))
    if session.given:
        return joined(how, score(session), cards_learned(session))
    taken = in_words(learning_seconds(session.run))
    return joined(
        how, score(session), f"The real machine would have taken {taken}. Now draw one of your own."
    )


def no_mistake(session: Session) -> str:
    return joined(
        f"No mistake is left among its {counted(session.deck_size, 'card')}.",
        score(session),
        "Now draw one of your own.",
    )


def _why(session: Session) -> str:
    if session.run.config.training.rule in ("hebb", "gamma"):
        return ", and this rule never ends by itself"
    if damage_in(session.run.config) != session.notes.sound:
        return ". With this damage, it may never be sure of every card"
    return ""


def _on_new_cards(session: Session) -> str:
    if not session.notes.estimate:
        return "To tell how it does on new cards, it needs two examples of each class, and Run."
    right, tried = session.notes.estimate
    trial = f"Tried on examples that it had not seen, it got {right:,} of {tried:,} right"
    if right >= _GOOD_ESTIMATE * tried:
        return f"{trial}."
    return f"{trial}: add more examples, or make the classes differ more."


def _on_examples(session: Session, restarted: bool) -> str:
    framing = session.run.config.optics.framing
    blanks = len(session.examples.pictures) - len(session.given)
    return joined(
        f"For the framing {framing} it started again: Undo goes back." if restarted else "",
        f"It leaves out {counted(blanks, 'blank example')}." if blanks else "",
    )
