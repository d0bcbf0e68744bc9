"""Holds __has_builtin to the truth. It calls each built-in of Clang's own tables with values that
are not known in advance: the call must build and run if, and only if, the macro says so."""

import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pyopencl as cl
from on_card import build, offered, queue, upload

INCLUDE = subprocess.check_output(["llvm-config-22", "--includedir"], text=True).strip()
TABLES = Path(INCLUDE) / "clang/Basic"
HALF = "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n"
VERSION = "-cl-std=CL2.0" if queue.device.version >= "OpenCL 2.0" else ""

# A built-in that checks its own arguments has no signature, and some need particular constants. The
# first pattern that matches a name gives its call, in the variables that kernel() declares.
CALLS = {
    # These are for Clang's own use, for other languages, or for what a GPU has not. They must not
    # be offered, though some compile to nothing.
    r"__sync_\w+_\d+|__xray.*|__warn.*|.*(_return_addr|_regno|extend_pointer|queue_ptr)": None,
    r".*(separate_storage|coro_|hlsl_|spirv_|ptrauth_|r600_).*": None,
    r".*(_tr\d*_|mfma|wmma|wmmac|async|[fb][fp]8|pk_add).*": None,
    r"__builtin_alloca(_uninitialized)?": "private int* a = @(u + 4); a[u / 4] = i; *q = *a",
    r"__builtin_prefetch": "@(p)",
    r"__builtin_printf": 'if (i) @("%d", i)',
    r"__(opencl|c11)_atomic_init": "@(ATOMIC, i)",
    r"__(opencl|c11)_atomic_load": "*q = @(ATOMIC, 0 SCOPE)",
    r"__(opencl|c11)_atomic_store": "@(ATOMIC, i, 0 SCOPE)",
    r"__(opencl|c11)_atomic_compare.*": "q[1] = @(ATOMIC, q, i, 0, 0 SCOPE)",
    r"__(opencl|c11)_atomic_(fetch.*|exchange)": "*q = @(ATOMIC, i, 0 SCOPE)",
    r"__hip_atomic_load": "*q = @(p, 0 SCOPE)",
    r"__hip_atomic_store": "@(p, i, 0 SCOPE)",
    r"__hip_atomic_compare.*": "q[1] = @(p, q, i, 0, 0 SCOPE)",
    r"__hip_atomic_.*": "*q = @(p, i, 0 SCOPE)",
    r"__sync_lock_release": "@(p)",
    r"__sync_\w+_compare_and_swap": "*q = @(p, i, 2)",
    r"__sync_fetch_and_um..": "*q = @((global uint*)p, u)",
    r"__sync_(?!synchronize)\w+": "*q = @(p, i)",
    r"__atomic_(clear|test_and_set)": "@((global char*)p, 0)",
    r"__(scoped_)?atomic_load_n": "*q = @(p, 0 SCOPE)",
    r"__(scoped_)?atomic_(load|store)": "@(p, q, 0 SCOPE)",
    r"__(scoped_)?atomic_store_n": "@(p, i, 0 SCOPE)",
    r"__(scoped_)?atomic_exchange": "@(p, q, q + 1, 0 SCOPE)",
    r"__(scoped_)?atomic_compare_exchange": "q[2] = @(p, q, q + 1, 0, 0, 0 SCOPE)",
    r"__(scoped_)?atomic_compare_exchange_n": "q[2] = @(p, q, i, 0, 0, 0 SCOPE)",
    r"__(scoped_)?atomic_(\w*fetch\w*|exchange_n)": "*q = @((global uint*)p, u, 0 SCOPE)",
    r"__\w*atomic_\w+_fence": "@(5 SCOPE)",
    r"__atomic_\w+_lock_free": "*q = @(4, 0)",
    r"__c11_atomic_is_lock_free": "*q = @(4)",
    r"__builtin_(add|sub|mul)_overflow": "*q = @(i, u, p)",
    r"__builtin_(bswap|clz|ctz|popcount)g": "*q = @(u)",
    r"__builtin_(is_aligned|align_up|align_down)": "*q = @(u, 8)",
    r"__builtin_(constant_p|classify_type|nondeterministic_value)": "*q = @(i)",
    r"__builtin_annotation": '*q = @(i, "note")',
    r"__builtin_addressof": "*@(*q) = i",
    r"__builtin_assume_aligned": "*q = *(global int*)@(p, 4)",
    r"__builtin_(dynamic_)?object_size": "*q = @(&i, 0)",
    r"__builtin_expect_with_probability": "*q = @(i, 1, 0.5f)",
    r"__builtin_(trap|unreachable)": "if (i == 9) @()",
    r"__builtin_nans?(f|f16)?": '*q = f + @("")',
    r"__builtin_is(greater|less|unordered)\w*": "*q = @(f, v.y)",
    r"__builtin_isfpclass": "*q = @(f, 3)",
    r"__builtin_fpclassify": "*q = @(1, 2, 3, 4, 5, f)",
    r"__builtin_(is[a-z]+|isinf_sign|signbit)": "*q = @(f)",
    r"__builtin_convertvector": "*q = @(v, int4).y",
    r"__builtin_shufflevector": "*q = @(v, v, 1, 6).y",
    r"__builtin_reduce_m(ax|in)imum": "*q = @(v)",
    r"__builtin_reduce_\w+": "*q = @(as_int4(v))",
    r"__builtin_nontemporal_load": "*q = @(p)",
    r"__builtin_nontemporal_store": "@(i, q)",
    r"__builtin_elementwise_(abs|bitreverse|popcount|c[lt]zg)": "*q = @(i)",
    r"__builtin_elementwise_(\w+_sat|min|max)": "*q = @(i, p[1])",
    r"__builtin_elementwise_fsh.": "*q = @(i, p[1], p[2])",
    r"__builtin_elementwise_ldexp": "*q = @(f, i)",
    r"__builtin_elementwise_fma": "*q = @(f, v.y, v.z)",
    r"__builtin_elementwise_(m\w+|atan2|pow|fmod|copysign)": "*q = @(f, v.y)",
    r"__builtin_elementwise_\w+": "*q = @(f)",
    r"__builtin_amdgcn_mov_dpp": "*q = @(i, 0x111, 15, 15, 1)",
    r"__builtin_amdgcn_update_dpp": "*q = @(p[1], i, 0x111, 15, 15, 1)",
    r"__builtin_amdgcn_mov_dpp8": "*q = @(u, 1)",
    r"__builtin_amdgcn_[su]icmpl?": "*q = @(i, p[1], 32)",
    r"__builtin_amdgcn_fcmpf?": "*q = @(f, v.y, 1)",
    r"__builtin_amdgcn_fence": '@(5, "workgroup")',
    r"__builtin_amdgcn_s_barrier_(signal|wait)": "@(-1)",
    r"__builtin_amdgcn_atomic_..c32": '*q = @((global uint*)p, u, 0, "agent")',
    r"__builtin_amdgcn_atomic_..c64": '*q = @((global ulong*)p, u, 0, "agent")',
}
SCALARS = {"v": "void", "b": "bool", "c": "char", "s": "short", "i": "int", "z": "ulong"}
SCALARS |= {"h": "half", "x": "_Float16", "f": "float", "d": "double"}
SPACES = {"": "private", "1": "global", "3": "local", "4": "constant"}
TYPE = re.compile(r"(I?)(?:[VE](\d+))?([LUSWZ]*)([vbcsizhxfd])[CDR]*(?:\*(\d?)[CDR]*)?")


def signatures():
    """Each built-in's types, in the code that Builtins.def describes."""
    common = re.findall(
        r"/\* (__\w+) \*/, \d+ /\* (\S*) \*/", (TABLES / "Builtins.inc").read_text()
    )
    amd = re.findall(r'BUILTIN\((__\w+), *"(\S*?)"', (TABLES / "BuiltinsAMDGPU.def").read_text())
    return dict(common + amd)


def call_by_signature(name, signature):
    """None where a type is not one of OpenCL's, or the built-in has no fixed signature."""
    types = list(TYPE.finditer(signature))
    if "".join(each[0] for each in types) != signature:
        return None
    declarations, operands = "", []
    for n, (is_fixed, width, modifiers, base, space) in enumerate(each.groups() for each in types):
        if space not in (None, *SPACES) or (base == "d" and "L" in modifiers):
            return None
        scalar = "long" if re.search("[LW]", modifiers) else SCALARS[base]
        scalar = "__int128" if "LL" in modifiers else scalar
        vector = f"__attribute__((ext_vector_type({width})))" if width else ""
        element = "char" if base == "v" else scalar
        declarations += f"typedef {'unsigned' * ('U' in modifiers)} {element} T{n} {vector};"
        if space in ("", "3"):
            declarations += f"{SPACES[space]} T{n} room{n}[4]; room{n}[u % 4] = i;"
            operands.append(f"room{n}")
        else:
            operands.append(
                "0" if is_fixed else f"{'*' * (space is None)}(global T{n}*)(p + {8 * n})"
            )
    call = f"{name}({', '.join(operands[1:])})"
    kept = "".join(
        f"q[16] += *(char*)room{n};" for n, each in enumerate(types) if n and each[5] == ""
    )
    if types[0][5] is not None:
        return f"{declarations} *q = (ulong){call} != 0; {kept}"
    return f"{declarations} {'' if signature[0] == 'v' else '*(global T0*)q = '}{call}; {kept}"


def kernel(name, signature):
    for pattern, text in CALLS.items():
        if re.fullmatch(pattern, name):
            scope = ", 1" if re.match("__(scoped|opencl|hip)", name) else ""
            call = text and text.replace("@", name).replace("SCOPE", scope)
            call = call and call.replace("ATOMIC", "(global atomic_int*)p")
            break
    else:
        call = call_by_signature(name, signature)
    return call and (
        f"kernel void k{name}(global int* data) {{ global int *p = data + 64 * get_global_id(0), "
        f"*q = p + 40; int i = *p; uint u = i; float4 v = vload4(1, (global float*)p); "
        f"float f = v.x; {call}; }}\n"
    )


def failure_of(source):
    """The first error of the build, or None once every kernel has run."""
    try:
        program = build(HALF + source, "-w " + VERSION)
    except cl.Error as error:
        return re.search(r"error: .*", str(error))[0]
    for each in program.all_kernels():
        each(queue, (64,), (64,), upload(np.zeros(64 * 64, np.int32)))
    queue.finish()
    return None


kernels = {name: kernel(name, signature) for name, signature in signatures().items()}
claimed = offered(list(kernels), VERSION)
assert [name for name in claimed if not kernels[name]] == [], "these need an entry in CALLS"
if failure_of("".join(kernels[name] for name in claimed)):
    failures = {name: failure_of(kernels[name]) for name in claimed}
    sys.exit("\n".join(f"{name}: {why}" for name, why in failures.items() if why) or "failed")
# Each of the others takes a build of its own, so a test tries one in every so many.
others = [name for name in kernels if kernels[name] and name not in claimed][:: int(sys.argv[1])]
assert [name for name in others if not failure_of(kernels[name])] == [], "these run"
print(f"{len(claimed)} run, and {len(others)} that were tried do not")
