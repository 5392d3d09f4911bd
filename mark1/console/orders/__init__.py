"""Everything that a page can ask for. Each module is a group of orders, sent by their names.

`obey` is given the groups that a page may use, so fewer rights are a shorter list.
"""

import logging
from collections.abc import Callable, Iterable
from types import ModuleType
from typing import Any

from pydantic import ValidationError

from mark1.console.classroom import Classroom
from mark1.console.orders import cards, classes, computer, damage, knobs, machines, training
from mark1.console.orders.order import Order
from mark1.errors import InputError, Mark1Error

ALL_GROUPS = (training, machines, cards, classes, knobs, damage, computer)


def obey(
    room: Classroom,
    name: str,
    arguments: dict[str, Any],
    groups: Iterable[ModuleType] = ALL_GROUPS,
) -> Any:
    found = (vars(group).get(name) for group in groups)
    if not (order := next((each for each in found if isinstance(each, Order)), None)):
        raise InputError(f"The console cannot {name!r}. Reload the page.")
    try:
        return order(room, **arguments)
    except ValidationError as error:
        flaw = error.errors()[0]
        raise InputError(f"Cannot {name}: {flaw['loc'][0]}: {flaw['msg']}.") from error


def outcome(name: str, act: Callable[[], Any], with_cause: bool = True) -> dict[str, Any]:
    """The reply to a page. The cause of a fault may name this computer's files."""
    try:
        return {"value": act()}
    except Mark1Error as error:
        return {"error": str(error)}
    except Exception as error:  # A fault in one order must not end the lesson.
        logging.getLogger("mark1").exception("The console could not %s: %r", name, error)
        cause = f": {error!r}" if with_cause else ""
        return {"error": f"That went wrong inside the console{cause}. The lesson goes on."}
