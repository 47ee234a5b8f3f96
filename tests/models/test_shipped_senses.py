"""The senses and the verdict that the default model gives for plain sentences."""

import pytest

pytestmark = [pytest.mark.downloads, pytest.mark.slow]

ANIMAL = [
    "The cat caught a mouse in the barn.",
    "We set a trap for the mouse.",
    "A mouse nibbled the cheese.",
    "The owl swooped down on a field mouse.",
    "Mice had eaten the grain.",
    "A little grey mouse ran across the floor.",
    "The mouse squeaked and hid in its hole.",
    "The cellar was full of rats and mice.",
    "A dead mouse lay under the stove.",
    "The farmer poisoned the mice.",
    "A mouse had built its nest in the straw.",
    "The snake swallowed a mouse.",
]
DEVICE = [
    "Click the left mouse button.",
    "Move the mouse to place the cursor.",
    "Wireless mice need batteries.",
    "Plug the mouse into the USB port.",
    "Drag the icon with the mouse.",
    "The keyboard and mouse are included.",
    "Scroll down with the mouse wheel.",
    "He bought a new mouse for his laptop.",
    "Hover the mouse over the link.",
    "Gaming mice have extra buttons.",
    "Select the text with your mouse.",
    "The mouse connects by Bluetooth.",
]


def test_a_new_sense_is_found_whatever_the_form_of_the_word(client):
    periods = {"old": ANIMAL, "new": DEVICE}
    word = client.word_change("mouse", periods, language="en", include_usages=True)
    old, new = ([usage.sense for usage in period.usages] for period in word.periods)
    trap, wireless = old[1], new[2]
    assert (len(word.senses), trap != wireless) == (2, True)
    assert old.count(trap) + new.count(wireless) >= 22
    assert (word.verdict, word.comparisons[0].lost) == ("changed", (trap,))


def test_a_word_with_both_senses_in_both_periods_has_not_changed(client):
    both = ANIMAL + DEVICE
    word = client.word_change("mouse", {"old": both[::2], "new": both[1::2]}, language="en")
    assert word.verdict == "no evidence of change"
    assert word.comparisons[0].change < word.method.change_threshold
