"""`english:games` is wide in what it accepts, and strict in what it shows."""

import pytest

from harness.words import english_hidden, english_rarities, games_entries, labels, read_words

ENTRIES = games_entries()
RARITY = {word: rarity for word, (rarity, _) in ENTRIES.items()}
HIDDEN = {word for word, (_, hidden) in ENTRIES.items() if hidden}
SHOWN = {word for word, rarity in RARITY.items() if rarity <= 35} - HIDDEN
ENDS = {word for word in SHOWN if RARITY[word] <= 30}


def words(text):
    return set(text.split())


@pytest.mark.parametrize("name", ["enable1.txt", "lists/letterpress-en.txt", "lists/wordnik.txt"])
def test_accepts_the_words_of_games(name):
    missing = {word.strip('"') for word in read_words(name)} - RARITY.keys()
    refused = labels("games", "refused.txt")
    # An inflection starts as its word does, but for a last letter or two.
    stems = tuple(word[: max(3, len(word) - 2)] for word in refused)
    assert {word for word in missing if not word.startswith(stems)} <= set(
        labels("games", "removed.txt")
    )
    assert len(missing) < 700


def test_accepts_recent_words_and_british_spellings():
    assert words("lede niner unmute hangry doxx queso ew ok") <= RARITY.keys() - SHOWN
    assert words("colour centre realise tyre plough kerb") <= RARITY.keys()


def test_letters_and_abbreviations_are_not_words():
    assert not words("b x ks kb hhd xiv nasa html") & RARITY.keys()


@pytest.mark.parametrize("name", ["added", "demoted", "ends", "hidden", "inner", "people"])
def test_each_label_names_a_word_of_the_list_once(name):
    named = labels("games", f"{name}.txt")
    assert set(named) <= RARITY.keys()
    assert len(named) == len(set(named))


def test_no_label_is_overruled():
    assert set(labels("games", "ends.txt")) <= ENDS
    assert set(labels("games", "inner.txt")) <= SHOWN - ENDS
    assert set(labels("games", "people.txt")) <= SHOWN - ENDS
    assert not set(labels("games", "demoted.txt")) & SHOWN


def test_ends_are_base_forms():
    assert words("grey axe cafe app flyer news left saw cold warm") <= ENDS
    assert words("shorn cats went taken older being mice than") <= SHOWN - ENDS


def test_odd_words_are_accepted_but_never_shown():
    assert (
        words("flam hows gees fores liker thou maria multi non linker graver")
        <= RARITY.keys() - SHOWN
    )


def test_slurs_and_obscenities_are_refused_with_their_inflections():
    assert not set(labels("games", "refused.txt")) & RARITY.keys()
    assert not words("ragheads shemales fuckwits shitcanned darkeys spazzes wopped") & RARITY.keys()
    assert words("spice spicing whiter raccoon snigger swank mishit shitake") <= RARITY.keys()


def test_offensive_words_are_hidden_with_their_inflections():
    assert english_hidden() <= english_rarities().keys()
    assert english_hidden() & RARITY.keys() <= HIDDEN
    assert words("heil heils chavs pervier chinks cocks dykes pricks") <= HIDDEN
    assert words("crippled retarding booby bawdy arse arses") <= HIDDEN
    assert not words("butter spicing grape therapist cocktail assess") & HIDDEN
