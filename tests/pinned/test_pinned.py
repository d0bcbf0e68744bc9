"""Any change of cycles, counters or homes must show as a diff of the files in this folder."""

import difflib

import pytest
from pins import CARDS, HERE, pinned_text


@pytest.mark.parametrize("card", CARDS)
def test_results_are_as_pinned(card):
    pinned = (HERE / f"{card}.txt").read_text().splitlines()
    changes = list(difflib.unified_diff(pinned, pinned_text(card).splitlines(), lineterm=""))
    if changes:
        pytest.fail("\n".join(["If this is meant, run scripts/pin.", *changes[:200]]), False)
