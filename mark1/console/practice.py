"""Teaching a trained machine stubborn cards, without its forgetting the others."""

import numpy as np

from mark1.cards import Ink
from mark1.console.decks import with_cards
from mark1.console.session import Session, framed
from mark1.console.setup import RULE
from mark1.hardware.inference import read
from mark1.runs.run import mount, timeline

MOST_COST = 0.03
"""Of accuracy."""
_CARDS_BETWEEN = 10
_MOST_CARDS = 200_000
_MOST_PASSES = 1000


def cost_too_much(session: Session, accuracy: float | None) -> bool:
    """Whether the machine has fallen too far below the `accuracy` that it had."""
    return (session.accuracy() or 0) < (accuracy or 0) - MOST_COST


def practise(session: Session, cards: list[tuple[Ink, int]], accuracy: float | None) -> int | None:
    """Go through the deck, with one of the cards after every ten, until they are right.

    The score must stay near `accuracy`. Of such passes, it keeps the pots of the first with the
    most cards right, and returns how many cards had been shown. If none got any right, it returns
    None and leaves the machine as it was.
    """
    run, deck = session.run, session.cards_to_learn()
    copies = [(ink, deck.labels.index(run.labels[label])) for ink, label in cards]
    deck = with_cards(deck, copies * -(-len(deck) // (_CARDS_BETWEEN * len(cards))))
    seen = np.concatenate([framed(run, ink) for ink, _ in cards])
    labels = [label for _, label in cards]
    # These rules answer to the deck as a whole, in which one card counts for little.
    whole_deck = run.state.rule.pooled or run.state.rule.at_end
    spare = run.changed({RULE: "classic"} if whole_deck else {})
    mounted, best = mount(spare, deck), run.machine.snapshot()
    most_right, shown = 0, None
    for passes in range(1, min(_MOST_PASSES, -(-_MOST_CARDS // len(deck))) + 1):
        timeline(spare, mounted, epochs=spare.state.epochs + 1, rest_if_converged=False).run()
        run.machine.restore(spare.machine.snapshot())
        right = int(np.sum(read(run.machine, seen).answers == labels))
        if right > most_right and not cost_too_much(session, accuracy):
            best, most_right, shown = run.machine.snapshot(), right, passes * len(deck)
        if most_right == len(cards):
            break
    run.machine.restore(best)
    if shown and whole_deck:
        run.state.forget_the_rule()
    return shown
