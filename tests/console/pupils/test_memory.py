"""What a long lesson leaves in memory, and what the machines of a class share."""

import gc
import weakref
from concurrent.futures import ThreadPoolExecutor

from mark1.cards import CardSettings, OpticsSettings
from mark1.console.classroom import Classroom
from mark1.console.decks import rendered_deck
from mark1.console.examples import Picture
from mark1.console.orders import obey
from mark1.console.pupils.pictures import small_picture
from mark1.console.store import Store
from tests.console.harness import box, plan, png


def sent_cards(count):
    pictures = (small_picture(png(box(0.3 + n / 200, 0.5)), "a") for n in range(count))
    return [(Picture(each.key, each.content), 0) for each in pictures]


def test_machines_that_ask_for_a_deck_at_once_share_it_and_its_framing():
    def framed(_):
        deck = rendered_deck.__wrapped__(CardSettings(count=50), 987)
        return deck, deck.ink(OpticsSettings(), (20, 20))

    with ThreadPoolExecutor(8) as pupils:
        decks, inks = zip(*pupils.map(framed, range(8)), strict=True)
    assert len(set(map(id, decks))) == len(set(map(id, inks))) == 1


def test_a_machine_that_is_put_aside_costs_later_steps_nothing_and_holds_no_ink(runs):
    room, cards = Classroom(plan(runs), store := Store(runs / "console")), sent_cards(40)
    room.change("letting cards in", lambda: room.workspace.add_cards(cards))
    ink = weakref.ref(cards[0][0].ink)
    obey(room, "step", {"by": "card"})
    assert ink()
    obey(room, "reset", {})
    obey(room, "rename_machine", {"to": "Another"})
    gc.collect()
    assert not ink()
    files = room.files()
    assert len(room.history.present.listing.content) < 200
    assert all(files[picture.key] == picture.content for picture, _ in cards)
    store.close()
