"""The debugger's expressions, against the compiler's value for the same text."""

import re

SETUP = """
#define SQUARE(x) ((x) * (x))
typedef struct { char tag; float2 at; short grid[2][3]; } cell;
enum colour { RED, GREEN = 5 };
constant uchar bytes[] = {1, 200, 3, 4};
kernel void k(global int* in) {
  int i = in[0] - 7, lowest = in[0] + INT_MIN;
  uint u = in[0] + 4000000000U;
  long l = i * 3000000000L;
  char c = in[0] - 100;
  float f = in[0] + 2.75f;
  double d = in[0] - 0.1;
  int4 v = (int4)(i, 2, -3, 4);
  uchar8 w = (uchar8)(250, 1, 2, 3, 4, 5, 6, 7);
  float4 g = (float4)(f, -1.5f, 0, 8);
  cell s = {c, g.xy, {{1, 2, 3}, {4, 5, 6}}};
  cell* p = &s;
  local int shared[4];
  shared[2] = 9;
"""
EXPRESSIONS = r"""
i / 2; i % 4; i >> 1; i << 33; u + u; u / i; i < u; l * 2; l >> 40; l / u; c * c; ~c; !c; -u
(uchar)c; (short)u; (int)f; (int)-f; (float)u; f / 3; d / 3; f + d; i ? f : 1; i && 0 || f
1 + 2 * 3 - 4 ^ 5 & 6 | 7; 0x10 + 010 + 'a' + '\n'; 1U << 31; 1L << 40; 1.5e2f; 0x1p-2
v.x; v.wzyx.s1; v.hi.y; v.odd.x; (v * v.y).z; (v < 3).y; (v >> 1).z; (!v).x; (v && 1).z
(w + w).s0; (w > (uchar8)(3)).s7; w.lo.hi.x; ((int4)(v.xy, 7, 8)).z; (v < 0 ? v : -v).y
any(v < 0); all(v < 0); dot(g, g); length(g.zw); select(v, -v, v).z; clamp(i, -2, 2)
abs(i); abs(lowest); abs(u); abs(c) - 200; abs(v).z; min(i, 3); max(u, 5U); popcount(c); clz(u >> 9)
fabs(d); floor(-f); round(f); fmod(f, 2.0f); fmax(g, 1.0f).y; isnan(f); isinf(f / g.z)
isfinite(g).x; convert_float4(v).z; sizeof s; sizeof(float3)
as_uint(f); as_float(0x40400000); as_uchar4(u).w; as_int2(l).y; convert_int4(g).y
s.tag; s.at.y; p->grid[1][2]; *s.grid[1]; (*p).at.x; &s.grid[1][1] - s.grid[0]
bytes[1]; *(bytes + 2); ((constant char*)bytes)[1]; shared[2]; *&shared[2]; 2[shared]; p == &s
GREEN + RED; SQUARE(i + 1); INT_MAX; FLT_EPSILON; M_PI_F; get_global_size(0); get_local_id(1)
"""


def test_expressions_mean_what_they_do_in_a_kernel(clscope):
    expressions = re.split(r"; |\n", EXPRESSIONS.strip())
    prints = "".join(f'printf("%.17g\\n", (double)({each}));\n' for each in expressions)
    clscope.write("k.cl", SETUP + prints + "}")
    target = clscope.write(
        "k.toml", 'source = "k.cl"\nglobal = 1\n[buffers]\nin = { type = "int", count = 1 }'
    )
    commands = [f"break {len(SETUP.splitlines()) + 1}", "run"]
    commands += [f"print (double)({each})" for each in expressions]
    script = clscope.write("script", "\n".join([*commands, "continue"]))
    output = clscope("debug", "--commands", script, target).stdout
    *shown, printed = re.split(r"^\(clscope\) .*\n", output, flags=re.MULTILINE)[3:]
    faults = [
        (text, value)
        for text, value in zip(shown, printed.splitlines()[:-1], strict=True)
        if "script:" in text or float(text.rpartition(" = ")[2]) != float(value)
    ]
    assert not faults
