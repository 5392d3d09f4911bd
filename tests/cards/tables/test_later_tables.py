"""A table that is given to a trained run yields the inputs that the run was trained on."""

import numpy as np
import pytest

import mark1
from mark1.cards import Deck, read_deck, read_rows
from mark1.errors import InputError

ROWS = "1,30,red,0\n2,41,blue,1\n3,35,red,0\n4,28,green,1\n5,50,blue,1\n"
HEADED = "id,age,hat,won\n" + ROWS
RED_AT_33 = [[33, 0, 0, 1]]


@pytest.mark.parametrize(
    "later",
    [
        "id,age,hat,won\n9,33,red,0\n",
        "Won,HAT,who,age\n0,Red,me,33\n",
        "hat;age;won\nred;33,0;0\n",
        "33,red,0\n",
    ],
)
def test_one_row_in_any_order_gives_the_same_inputs(table, later):
    trained = read_deck(table(HEADED), "won")
    deck = read_deck(table(later), like=trained)
    assert (deck.cards.tolist(), deck.labels, deck.columns) == (RED_AT_33, ("0",), trained.columns)
    assert read_rows(table(later), trained).tolist() == RED_AT_33


@pytest.mark.parametrize("later", ["hat,age\nred,33\n", "33,red\n"])
def test_rows_to_classify_need_no_label(table, later):
    trained = read_deck(table(HEADED), "won")
    assert read_rows(table(later), trained, "won").tolist() == RED_AT_33


@pytest.mark.parametrize("later", ["e,x,s\n", "x,s\n", "class,cap,stem\ne,x,s\n"])
def test_words_without_headings_are_matched_by_place(table, later):
    trained = read_deck(table("p,x,s\ne,b,s\ne,x,y\np,b,y\n"), "1")
    assert read_rows(table(later), trained, "1").tolist() == [[0, 1, 1, 0]]


def test_labels_and_words_may_be_spelled_otherwise_in_a_later_table(table):
    trained = read_deck(table("hat,label\nred,poor\nblue,rich\nred,poor\n"))
    deck = read_deck(table("hat,label\nRED,poor.\nｂｌｕｅ,Rich\n"), like=trained)
    assert (deck.cards.tolist(), deck.labels) == ([[0, 1], [1, 0]], ("poor", "rich"))


def test_a_new_word_turns_no_input_on_and_is_named(table, caplog):
    trained = read_deck(table(HEADED), "won")
    with caplog.at_level("INFO", "mark1"):
        assert read_rows(table("age,hat\n33,pink\n"), trained).tolist() == [[33, 0, 0, 0]]
    assert "New words in hat, which turn no input on: pink." in caplog.text


@pytest.mark.parametrize(
    ("later", "fault"),
    [
        ("age,cap\n1,red\n", "trained on: hat"),
        ("age,hat\nold,red\n", "row 2, column 'age': 'old' is not a number"),
        ("33\n", "1 column of inputs, and the machine was trained on 2"),
    ],
)
def test_a_table_that_does_not_fit_the_run_is_refused(table, later, fault):
    trained = read_deck(table(HEADED), "won")
    with pytest.raises(InputError, match=fault):
        read_rows(table(later), trained)


@pytest.mark.parametrize(
    ("content", "columns", "cards"),
    [
        ("a,index,note,kind\n5,1,ok,x\n6,1,ok,y\n7,0,wet,x\n", ("a",), [[5], [6], [7]]),
        ("No,a,kind\n1,5,x\n2,6,y\n3,7,x\n", ("No", "a"), [[1, 5], [2, 6], [3, 7]]),
        ("a,b,kind\n5,0,x\n6,1,y\n7,1,x\n", ("a", "b"), [[5, 0], [6, 1], [7, 1]]),
        ("id,a,y\n1,0,x\n0,1,y\n0,1,x\n", ("a",), [[0], [1], [1]]),
        ("a,kind,note\n5,x,y\n6,y,y\n7,x,x\n", ("a",), [[5], [6], [7]]),
        ("5,x,0\n6,y,1\n7,x,1\n", None, [[5, 0], [6, 1], [7, 1]]),
    ],
)
def test_a_run_keeps_its_columns_where_a_new_one_would_choose_others(
    table, content, columns, cards
):
    trained = Deck.from_arrays(np.array(cards, float), ["x", "y", "x"], columns=columns)
    assert read_deck(table(content), like=trained).fingerprint() == trained.fingerprint()
    assert read_rows(table(content), trained).tolist() == cards


def test_a_later_gap_is_the_middle_of_the_column_that_was_trained_on(table, tmp_path):
    trained = mark1.train(table("a,b,label\n-5,1,low\n-4,2,low\n4,3,high\n5,9,high\n6,7,high\n"))
    run = mark1.load(trained.save(tmp_path / "run", report=False))
    answers = run.classify(table("a,b\n-5,NA\n\nNA,NA\n5,100\n", "later.data"))
    assert [(each.row, each.label) for each in answers] == [(1, "low"), (2, None), (3, "high")]
    assert answers[0].sums == run.classify([-5, 3])[0].sums
    assert answers[1].reason == "A cell is missing."


def test_a_run_knows_its_column_of_labels(table):
    trained = read_deck(table("a,won,lost\n1.5,0,\n2.5,1,\n3.5,1,0\n"), "won")
    later = read_deck(table("lost,a,won\n1,1.5,0\n0,2.5,1\n"), like=trained)
    assert later.classes.tolist() == [0, 1]


def test_headings_and_words_may_hold_an_equals_sign(table):
    file = table("t = 0,t = 1,rule,label\n" + "1,2,a = b,x\n3,4,c,y\n" * 2)
    trained = read_deck(file)
    assert read_rows(file, trained).tolist() == [[1, 2, 1, 0], [3, 4, 0, 1]] * 2
