import re
import subprocess
from pathlib import Path

import pytest

HERE = Path(__file__).parent
TERASCALE = ["hd4870", "hd5870", "hd6970"]
LATER = ["hd7970", "Radeon RX Vega 64", "rx5700xt"]


def inspect(clscope, card, source, *options, env=None):
    kernels = clscope.json("inspect", "-d", card, *options, source, env=env)["kernels"]
    return {k["kernel"]: k | {v["name"]: v for v in k["variables"]} for k in kernels}


def check(variable, home, detail, why):
    assert home in variable["homes"], variable
    assert re.search(detail, variable["detail"]), variable
    assert why in variable["why"], variable


@pytest.mark.parametrize("card", TERASCALE + LATER)
def test_each_kind_of_home(clscope, card):
    kernels = inspect(clscope, card, HERE / "homes.cl")
    homes = kernels["homes"]
    register = r"R\d+\.[xyzw]" if card in TERASCALE else r"v\d+"
    check(homes["sum"], "vector-register", register, "register")
    check(homes["large"], "scratch", "scratch", "indexed at run time")
    check(homes["small"], "indexed-registers", r"[Rv]\d+", "indexed at run time")
    check(homes["steps"], "immediate", "3", "known when compiling")
    check(homes["never_used"], "optimized-out", "", "nothing uses")
    check(kernels["spills"]["kept"], "scratch", "", "spilled")
    assert homes["middle"]["homes"][0] in ("vector-register", "forwarded")
    assert homes["out"]["points_to"] == "vram"
    if card == "hd4870":
        check(homes["tile"], "vram", "", "__local")
    else:
        check(homes["tile"], "lds", r"LDS 0\.\.255, all \d+ banks", "work-group")
    if card in TERASCALE:
        check(homes["count"], "constant-cache", r"KC0\[\d+\]\.[xyzw]", "constant cache")
        check(homes["once"], "forwarded", "P[VS]", "next bundle")
    else:
        check(homes["count"], "scalar-register", r"s\d+", "same for every work-item")
        check(homes["weights"], "constant-cache", "", "scalar cache")
        assert homes["table"]["points_to"] == "constant-cache"
    assert not [v for v in homes["variables"] if "unknown" in v["homes"]]


@pytest.mark.parametrize("card", ["hd5870", "rx5700xt"])
def test_without_optimising_variables_are_in_scratch(clscope, card):
    source = clscope.write("k.cl", "kernel void k(global int* x) { int a = *x + 1; *x = a * a; }")
    variable = inspect(clscope, card, source, "--options=-cl-opt-disable")["k"]["a"]
    assert variable["homes"] == ["scratch"]


@pytest.mark.parametrize("card", ["hd5870", "hd7970", "rx5700xt"])
def test_a_value_that_survives_in_the_ir_is_not_optimized_out(clscope, card):
    saved = clscope.folder / "saved.ll"
    settings = {"CLSCOPE_SAVE_IR": str(saved), "CLSCOPE_CACHE": "off"}
    kernels = inspect(clscope, card, clscope.source / "bench/speed.cl", env=settings)
    text = saved.read_text()
    plain = r"#dbg_value\([^,!]* %[\w.]+, (!\d+), !DIExpression\(\)"
    described = r'^(!\d+) = !DILocalVariable\(name: "(\w+)",(?! arg).* line: (\d+)'
    places = {id: (name, int(line)) for id, name, line in re.findall(described, text, re.M)}
    surviving = {places[id] for id in re.findall(plain, text) if id in places}
    variables = [v for kernel in kernels.values() for v in kernel["variables"]]
    lost = {(v["name"], v["line"]) for v in variables if "optimized-out" in v["homes"]}
    assert len(surviving) > 40
    assert not surviving & lost


def test_a_value_that_differs_by_lane_is_not_in_a_scalar_register(clscope):
    source = clscope.source / "examples/matmul.cl"
    column = inspect(clscope, "rx5700xt", source, "-DTILE=16")["matmul"]["column"]
    assert column["homes"] == ["vector-register"]


@pytest.mark.parametrize("card", LATER)
@pytest.mark.parametrize("source", ["bench/speed.cl", "tests/frontend/homes.cl"])
def test_totals_are_those_of_llc(clscope, card, source):
    saved = clscope.folder / "saved.ll"
    settings = {"CLSCOPE_SAVE_IR": str(saved), "CLSCOPE_CACHE": "off"}
    kernels = inspect(clscope, card, clscope.source / source, env=settings)
    options = ["-enable-tail-merge=false", "-disable-tail-duplicate", "-disable-early-taildup"]
    command = ["llc-22", "-O3", "-relocation-model=pic", "-tail-dup-placement=false", *options]
    cpu, features = re.search(
        r'"target-cpu"="(\w+)"(?: "target-features"="(.*?)")?', saved.read_text()
    ).groups("")
    listing = subprocess.check_output(
        [*command, f"-mcpu={cpu}", f"-mattr={features}", saved, "-o", "-"], text=True
    )
    fields = {
        "vector_registers": "NumVgprs",
        "scalar_registers": "TotalNumSgprs",
        "lds_bytes": "LDSByteSize",
        "scratch_bytes": "ScratchSize",
    }
    for name, kernel in kernels.items():
        totals = listing.split(f"\n{name}:")[1].split("; Kernel info:")[1]
        for field, label in fields.items():
            assert kernel["resources"][field] == int(re.search(rf"; {label}: (\d+)", totals)[1])
