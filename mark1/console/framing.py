"""Choosing how to look at the pupils' own examples, before the machine learns them."""

from mark1.console.examples import key_of
from mark1.console.setup import OWN
from mark1.console.workspace import Workspace
from mark1.runs.framing import choose_framing
from mark1.runs.input_spec import InputSpec
from mark1.runs.run import Run


def frame_examples(workspace: Workspace) -> bool:
    """Choose anew if the examples have changed, and return whether they had.

    Weights suit one framing only. If another wins, a trained machine is kept and a new one shown.
    """
    session, examples = workspace.session, workspace.examples
    if not (session.setup.own and not session.empty_classes and (deck := examples.deck())):
        return False
    chosen_for = key_of(repr([each.pictures for each in examples.classes]).encode())
    if session.notes.framed_for == chosen_for:
        return False
    setup, choice = session.setup, None
    config = setup.turned({"cards": OWN}).config if session.knows_nothing else setup.config
    if "optics.framing" not in setup.given:
        choice = choose_framing(deck, config, session.run.seed)
        config = config.changed({"optics.framing": choice.framing})
    if config.optics != setup.config.optics and not session.knows_nothing:
        left = session.notes.name
        workspace.start_again(setup)
        session = workspace.session
        session.replaces = left
    if session.knows_nothing:
        spec = InputSpec.of(deck, config).model_copy(update={"labels": examples.labels})
        session.rebuild(Run(config, spec, session.run.seed), examples)
    session.notes.framed_for = chosen_for
    session.run.history = session.run.history.with_origin(framing_choice=choice)
    return True
