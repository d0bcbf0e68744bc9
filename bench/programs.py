#!/usr/bin/python3 -B
"""Whole programs for speed.py: OpenMM, darktable and a CLBlast GEMM.

Each runs in a process of its own, on the one OpenCL device that its environment offers, and has
its result checked. A time is that of the program's work, once its kernels are built, so that a
driver gains nothing by having a cache. The time of the whole process is printed beside it.
"""

import ctypes
import math
import os
import re
import shutil
import struct
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

Environment = dict[str, str]
Program = Callable[[list[str], Environment], float]

UNAVAILABLE_STATUS = 77
OPENMM_STEPS = 200
GEMM_SIZE = 1024
PHOTO_SHAPE = (1600, 2400, 3)

# One edit: shadows and highlights, softened with a Gaussian blur.
DARKTABLE_EDIT = """<?xml version="1.0" encoding="UTF-8"?>
<x:xmpmeta xmlns:x="adobe:ns:meta/">
<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
<rdf:Description rdf:about="" xmlns:darktable="http://darktable.sf.net/" darktable:xmp_version="4"
  darktable:raw_params="0" darktable:auto_presets_applied="1" darktable:history_end="1"
  darktable:iop_order_version="2">
<darktable:history><rdf:Seq>
<rdf:li darktable:num="0" darktable:operation="shadhi" darktable:enabled="1"
  darktable:modversion="5" darktable:params="{}" darktable:multi_name=""
  darktable:multi_priority="0"/>
</rdf:Seq></darktable:history></rdf:Description></rdf:RDF></x:xmpmeta>
""".format(struct.pack("<i8fIfi", 0, 50, 50, 0, -50, 0, 50, 100, 50, 127, 1e-6, 0).hex())


class UnavailableError(Exception):
    """The program is not installed, or will not use the engine."""


def check(is_right: object, name: str) -> None:
    if not is_right:
        sys.exit(f"{name}: wrong result")


def openmm_seconds() -> float:
    """200 steps of a periodic box of 2,744 charged particles, with PME and bonds."""
    import openmm

    side, spacing = 14, 0.4
    system = openmm.System()
    system.setDefaultPeriodicBoxVectors(*(np.eye(3) * side * spacing))
    pairs, bonds = openmm.NonbondedForce(), openmm.HarmonicBondForce()
    pairs.setNonbondedMethod(openmm.NonbondedForce.PME)
    for index in range(side**3):
        system.addParticle(20)
        pairs.addParticle(0.3 * (-1) ** index, 0.3, 0.5)
        if index % 2:
            bonds.addBond(index - 1, index, spacing, 1000)
    system.addForce(pairs)
    system.addForce(bonds)

    def context_on(platform: str) -> openmm.Context:
        chosen = openmm.Platform.getPlatformByName(platform)
        return openmm.Context(system, openmm.VerletIntegrator(0.001), chosen)

    def state_of(context: openmm.Context) -> openmm.State:
        return context.getState(getEnergy=True, getForces=True, getPositions=True)

    def forces_of(state: openmm.State) -> NDArray[np.float64]:
        forces = state.getForces(asNumpy=True)
        return np.asarray(forces / forces.unit)

    jitter = np.random.default_rng(1).uniform(0, 0.2, (side**3, 3))
    try:
        context = context_on("OpenCL")
        context.setPositions((np.indices([side] * 3).reshape(3, -1).T + jitter) * spacing)
        context.getIntegrator().step(1)
        first = state_of(context)
    except openmm.OpenMMException as error:
        raise UnavailableError(error) from error
    start = time.perf_counter()
    context.getIntegrator().step(OPENMM_STEPS)
    last = state_of(context)
    seconds = time.perf_counter() - start

    # Paths diverge with rounding, so the checks are the forces at the end, and that the energy
    # which the particles gained is what the field lost.
    reference = context_on("Reference")
    reference.setPositions(last.getPositions())
    expected = forces_of(state_of(reference))
    check(np.linalg.norm(forces_of(last) - expected) < 1e-3 * np.linalg.norm(expected), "openmm")
    gained = last.getKineticEnergy() - first.getKineticEnergy()
    lost = first.getPotentialEnergy() - last.getPotentialEnergy()
    check(abs(gained / lost - 1) < 0.01, "openmm")
    return seconds


def gemm_seconds() -> float:
    """The best of three SGEMMs, after one that builds the kernels."""
    import pyopencl as cl

    try:
        sgemm = ctypes.CDLL("libclblast.so.1").CLBlastSgemm
    except OSError as error:
        raise UnavailableError(error) from error
    context = cl.Context(cl.get_platforms()[0].get_devices()[:1])
    queue = cl.CommandQueue(context)
    a, b, c = np.random.default_rng(1).random((3, GEMM_SIZE, GEMM_SIZE), np.float32)
    flags = cl.mem_flags.READ_WRITE | cl.mem_flags.COPY_HOST_PTR
    buffers = [cl.Buffer(context, flags, hostbuf=each) for each in (a, b, c)]
    size, no_offset = ctypes.c_size_t(GEMM_SIZE), ctypes.c_size_t(0)
    on_a, on_b, on_c = [(ctypes.c_void_p(each.int_ptr), no_offset, size) for each in buffers]
    row_major, as_it_is = 101, 111
    arguments = [row_major, as_it_is, as_it_is, size, size, size, ctypes.c_float(1), *on_a, *on_b]
    arguments += [ctypes.c_float(0), *on_c, ctypes.byref(ctypes.c_void_p(queue.int_ptr)), None]

    def multiply() -> float:
        start = time.perf_counter()
        if (status := sgemm(*arguments)) != 0:
            raise UnavailableError(f"CLBlast gives status {status}")
        queue.finish()
        return time.perf_counter() - start

    multiply()
    seconds = min(multiply() for _ in range(3))
    cl.enqueue_copy(queue, c, buffers[2])
    check(np.allclose(c, a @ b, rtol=1e-4), "gemm")
    return seconds


IN_PYTHON = {"openmm": openmm_seconds, "gemm": gemm_seconds}


def run(command: list[str], environment: Environment) -> tuple[str, float]:
    """Gives its output and its seconds. A peer may crash; clscope may not."""
    start = time.perf_counter()
    try:
        done = subprocess.run(command, env=environment, capture_output=True, text=True, check=False)
    except FileNotFoundError as error:
        raise UnavailableError(error) from error
    if done.returncode == UNAVAILABLE_STATUS:
        raise UnavailableError(done.stdout.strip())
    if done.returncode < 0 and "CLSCOPE_MODE" not in environment:
        raise UnavailableError(f"it died of signal {-done.returncode}")
    if done.returncode != 0:
        sys.exit(f"{' '.join(command)} failed with status {done.returncode}:\n{done.stderr}")
    return done.stdout, time.perf_counter() - start


def in_python(name: str, prefix: list[str], environment: Environment) -> tuple[float, float]:
    output, whole = run([*prefix, sys.executable, "-B", __file__, name], environment)
    return float(output.split()[-1]), whole


def write_photo(path: Path) -> None:
    """Soft bands of light and shadow, with grain."""
    height, width, _ = PHOTO_SHAPE
    y, x, colour = np.ogrid[:height, :width, :3]
    light = 120 + 100 * np.sin(x / 170 + colour / 2) * np.cos(y / 110)
    pixels = light + np.random.default_rng(1).integers(-15, 16, PHOTO_SHAPE)
    path.write_bytes(f"P6\n{width} {height}\n255\n".encode() + pixels.astype(np.uint8).tobytes())


def darktable(prefix: list[str], environment: Environment) -> tuple[float, float]:
    """Exports a photo, and compares it with the one that darktable makes without OpenCL."""
    if shutil.which("darktable-cli") is None:
        raise UnavailableError("darktable-cli is not installed")
    # It builds its 36 programs when it first meets a driver, which takes up to a minute.
    home = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    cache = home / "clscope-bench-darktable"
    cache.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        photo, edit, result = (folder / each for each in ("in.ppm", "in.xmp", "out.pfm"))
        write_photo(photo)
        edit.write_text(DARKTABLE_EDIT)

        def export(*settings: str) -> tuple[str, float, NDArray[np.float32]]:
            command = [*prefix, "darktable-cli", str(photo), str(edit), str(result), "--core"]
            command += ["--configdir", name, "--cachedir", str(cache), "-d", "opencl", "-d", "perf"]
            command += [word for each in settings for word in ("--conf", each)]
            result.unlink(missing_ok=True)
            log, whole = run(command, environment | {"LC_ALL": "C"})
            return (
                log,
                whole,
                np.frombuffer(result.read_bytes()[-4 * math.prod(PHOTO_SHAPE) :], "f"),
            )

        *_, expected = export("opencl=FALSE")
        log, *_ = export("opencl=TRUE")
        # It turns off a device that is a CPU, or is slow, unless its settings say otherwise.
        device = re.search(r"CANONICAL NAME: +(\S+)", log)
        if device is None:
            raise UnavailableError("darktable finds no device")
        settings = [
            "opencl=TRUE",
            "opencl_scheduling_profile=very fast GPU",
            f"cldevice_v4_{device[1]}=0 250 0 16 16 128 0 0 0.02 0",
        ]
        export(*settings)
        log, whole, pixels = export(*settings)
    places = re.findall(r"\[export\] processed `.*' on (\w+)", log)
    if set(places) != {"GPU"}:
        raise UnavailableError(f"darktable ran its modules on {places}")
    check(np.abs(pixels - expected).max() < 0.01, "darktable")
    return float(re.findall(r"pixel pipeline processing took ([\d.]+)", log)[-1]), whole


def seconds_of(
    name: str,
    program: Callable[[list[str], Environment], tuple[float, float]],
    prefix: list[str],
    environment: Environment,
) -> float:
    try:
        work, whole = program(prefix, environment)
    except UnavailableError as reason:
        print(f"{name}: not run: {reason}")
        return math.nan
    print(f"{name}: {work:.2f} s, in a process of {whole:.2f} s")
    return work


# Each takes an engine's command prefix and its whole environment, and gives seconds, or nan.
PROGRAMS: dict[str, Program] = {
    "openmm": partial(seconds_of, "openmm", partial(in_python, "openmm")),
    "darktable": partial(seconds_of, "darktable", darktable),
    "gemm": partial(seconds_of, "gemm", partial(in_python, "gemm")),
}

if __name__ == "__main__":
    try:
        print(IN_PYTHON[sys.argv[1]]())
    except (ImportError, UnavailableError) as reason:
        print(reason)
        sys.exit(UNAVAILABLE_STATUS)
