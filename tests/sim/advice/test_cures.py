"""The first finding is the cure that a lesson or a guide applies, and its speedup is near what that
edit really gives."""

import pytest

# The card, the launch file, its macros before and after the edit, and the kind of finding.
CURES = [
    ("hd7970", "course/coalescing", "STRIDE=16", "STRIDE=1", "poor-coalescing"),
    ("hd5870", "course/tiling", "", "TILED=1", "repeated-reads"),
    ("hd7970", "course/banks", "PAD=0", "PAD=1", "bank-conflicts"),
    ("hd7970", "course/constant", "SPREAD=17", "SPREAD=0", "poor-coalescing"),
    ("hd7970", "course/latency", "BALLAST=32768", "", "low-occupancy"),
    ("hd7970", "course/divergence", "RUN=32", "RUN=64", "divergence"),
    ("rx5700xt", "course/divergence", "RUN=1", "RUN=32", "divergence"),
    ("hd5870", "course/packing", "", "TYPE=float4", "low-packing"),
    ("hd5870", "course/t_unit", "", "MUL24=1", "t-unit-pressure"),
    ("hd5870", "course/channels", "PITCH=512", "PITCH=576", "channel-conflicts"),
    ("hd7970", "course/textures", "", "FILTERED=1", "filtering-by-hand"),
    ("rx5700xt", "course/transfers", "INPUT=on_host", "", "host-memory"),
    ("a10-7850k", "course/transfers", "INPUT=on_host", "", "host-memory"),
    ("hd7970", "guides/division", "", "BASE=16", "slow-division"),
    ("rxvega64", "guides/native", "", "COSINE=native_cos", "slow-function"),
    ("rxvega64", "guides/histogram", "", "IN_LDS=1", "contended-atomics"),
    ("rx5700xt", "guides/chains", "", "CHAINS=8", "dependent-chain"),
    ("rx7900xtx", "guides/chains", "N=65536", "N=65536 CHAINS=8", "dependent-chain"),
    ("rx5700xt", "guides/blocks", "", "BLOCK_KIB=1024", "cache-misses"),
    ("hd5870", "guides/read_only", "", "READ_ONLY=1", "uncached-reads"),
    ("hd5870", "guides/byte_stores", "", "TYPE=uint", "complete-path"),
    ("rx5700xt", "features/reduction", "", "SHUFFLE=1", "tree-reduction"),
]
# These edits also take work away, so they gain more than the cure alone.
CURES_WITH_LESS_WORK = [
    ("hd7970", "course/homes", "SIZE=256", "SIZE=4", "scratch"),
    ("rxvega64", "course/registers", "LIVE=320", "LIVE=96", "spills"),
]


def first_finding_and_gain(clscope, card, name, before, after):
    def launch(macros, *options):
        words = [word for macro in macros.split() for word in ("-D", macro)]
        path = clscope.source / f"examples/{name}.toml"
        return clscope.json("run", "-d", card, *options, *words, path)["launches"][0]

    slow = launch(before)
    return slow["findings"][0], slow["time_ns"] / launch(after, "--no-trials")["time_ns"]


@pytest.mark.parametrize(("card", "name", "before", "after", "kind"), CURES)
def test_the_first_finding_gains_what_the_edit_does(clscope, card, name, before, after, kind):
    finding, gain = first_finding_and_gain(clscope, card, name, before, after)
    assert finding["kind"] == kind
    assert finding["speedup"] == pytest.approx(gain, rel=0.25)


@pytest.mark.parametrize(("card", "name", "before", "after", "kind"), CURES_WITH_LESS_WORK)
def test_an_edit_that_also_saves_work_gains_more(clscope, card, name, before, after, kind):
    finding, gain = first_finding_and_gain(clscope, card, name, before, after)
    assert finding["kind"] == kind
    assert gain / 4 < finding["speedup"] < gain
