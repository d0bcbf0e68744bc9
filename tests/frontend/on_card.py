"""What the programs of this folder share. test_language.py runs each of them under clscope."""

import numpy as np
import pyopencl as cl

context = cl.Context(cl.get_platforms()[0].get_devices())
queue = cl.CommandQueue(context)
random = np.random.default_rng(5)
COUNT = 192


def build(source, options=""):
    return cl.Program(context, source).build(options, cache_dir=False)


def upload(array):
    return cl.Buffer(context, cl.mem_flags.COPY_HOST_PTR, hostbuf=array)


def run(source, out, *inputs, options="", group=None):
    """Runs the kernel `k` with a work-item for each row of `out`."""
    arguments = [upload(x) if isinstance(x, np.ndarray) else x for x in (out, *inputs)]
    build(source, options).k(queue, (len(out),), group and (group,), *arguments)
    cl.enqueue_copy(queue, out, arguments[0])
    return out


def integers(kind, rules, prelude="", options=""):
    """Each rule is an expression of a, b and c in OpenCL C, and the same in Python."""
    dtype = {"uint": np.uint32, "long": np.int64, "ulong": np.uint64}[kind]
    limits = np.iinfo(dtype)
    inputs = random.integers(limits.min, limits.max, (COUNT, 3), dtype, endpoint=True)
    inputs[: COUNT // 2] = random.choice(
        np.array([limits.min, limits.max, 0, 1, 7], dtype), (COUNT // 2, 3)
    )
    body = "".join(f"out[i * {len(rules)} + {n}] = {text};" for n, text in enumerate(rules))
    source = f"""{prelude}
        kernel void k(global {kind}* restrict out, global const {kind}* restrict in) {{
          int i = get_global_id(0);
          {kind} a = in[3 * i], b = in[3 * i + 1], c = in[3 * i + 2];
          {body}
        }}"""
    out = run(source, np.zeros((COUNT, len(rules)), dtype), inputs, options=options)
    for row, results in zip(inputs.tolist(), out.tolist(), strict=True):
        for (text, rule), result in zip(rules.items(), results, strict=True):
            assert (result - rule(*row)) % 2**limits.bits == 0, (text, row, result)


def offered(names, options=""):
    """Those of Clang's built-ins for which __has_builtin is true."""
    body = "".join(f"out[{n}] = __has_builtin({name});" for n, name in enumerate(names))
    source = f"kernel void k(global int* out) {{ if (get_global_id(0) == 0) {{ {body} }} }}"
    answers = run(source, np.zeros(len(names), np.int32), options=options)
    return {name for name, answer in zip(names, answers, strict=True) if answer}
