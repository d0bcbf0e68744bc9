"""Writes seeded random kernels in what OpenCL C and C have in common: goto, switch, structs,
unions, tables of pointers, helper functions, floats and 128-bit integers. The host's C compiler can
run the same text, one work-item at a time, and C defines every result."""

import random

GROUP = 96
UNSIGNED = ["uchar", "ushort", "uint", "ulong"]

# Reals are kept between 2^-8 and 2^8, so that two levels of arithmetic make no subnormal, which
# some cards flush, and fit an int.
PRELUDE = """
#ifdef __OPENCL_VERSION__
#pragma OPENCL FP_CONTRACT OFF
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#define ITEM get_global_id(0)
#else
typedef unsigned char uchar; typedef unsigned short ushort;
typedef unsigned uint; typedef unsigned long ulong;
#define kernel
#define global
#define local
#define constant const
uint ITEM;
#endif
typedef unsigned __int128 wide;
typedef union { ulong whole; uint words[2]; uchar bytes[8]; float real; } pun;
static float tame(float x) { return (x < 0 ? -x : x) > 0x1p-8f && x < 256 && x > -256 ? x : 1.5f; }
constant uint odd[] = {1, 3, 5, 7}, even[] = {20, 40, 60, 80, 100, 120};
constant uint* constant rows[] = {odd, even, even + 2};
constant char* constant names[] = {"north", "east", "south"};
typedef struct link { constant struct link* next; constant uint* row; } link;
constant link ring[] = {{ring + 2, odd}, {ring, even + 1}, {ring + 1, even}};
"""


class Function:
    """The body of a kernel or of a helper. Both have the same variables."""

    def __init__(self, program, is_kernel):
        self.program, self.random, self.is_kernel = program, program.random, is_kernel
        self.labels = [
            f"L{n}" for n in range(self.random.choice([0, 2, 3, 4] if is_kernel else [0, 0, 2]))
        ]
        self.unplaced = self.random.sample(self.labels, len(self.labels))
        self.loops = 0

    def pick(self, *forms):
        return self.random.choice(forms)()

    def field(self, record=None):
        record = record or self.pick(lambda: "s", lambda: f"t[{self.word(0)} % 2]")
        name, count = self.random.choice(self.program.fields)
        return f"{record}.{name}" + (f"[{self.word(0)} % {count}]" if count else "")

    def place(self):
        """Something unsigned that can be read and written."""
        w = lambda: self.word(0)  # noqa: E731
        forms = [
            lambda: self.random.choice("abce"),
            lambda: self.random.choice("ab"),
            self.field,
            lambda: self.random.choice([f"u.bytes[{w()} % 8]", f"u.words[{w()} % 2]", "u.whole"]),
            lambda: f"*own[{w()} % 3]",
        ]
        if self.is_kernel:
            forms.append(lambda: f"tiles[{w()} % 3][item]")
        return self.pick(*forms)

    def word(self, depth=2):
        r, w = self.random, lambda: self.word(depth - 1)
        if depth == 0:
            return f"(uint){r.choice([*'aabbce', 'item', f'{r.getrandbits(r.choice([3, 32]))}U'])}"
        return self.pick(
            lambda: f"(uint){self.place()}",
            lambda: f"({w()} {r.choice('+-*^')} {w()})",
            lambda: f"({w()} {r.choice('+&|^')} {w()})",
            lambda: f"({w()} {r.choice(['<<', '>>'])} {w()} % 32)",
            lambda: f"({w()} {r.choice('/%')} ({w()} | 1))",
            lambda: f"({self.test(depth - 1)} ? {w()} : {w()})",
            lambda: f"(uint)(int)tame({self.real(1)})",
            lambda: self.pick(
                lambda: f"rows[{w()} % 3][{w()} % 4]",
                lambda: f"(uint)names[{w()} % 3][{w()} % 5]",
                lambda: f"ring[{w()} % 3].next->next->row[{w()} % 4]",
                lambda: f"inputs[{w()} % 2][{w()} % 4]",
            ),
        )

    def real(self, depth=2):
        r, x = self.random, lambda: self.real(depth - 1)
        if depth == 0:
            return r.choice(
                ["f", "f", "s.real", "tame(u.real)", f"(float)({self.word(0)} % 99)", "0.3f"]
            )
        return self.pick(
            lambda: f"({x()} {r.choice('+-*')} {x()})",
            lambda: f"({x()} {r.choice(['<', '>=', '=='])} {x()} ? {x()} : -{x()})",
            lambda: f"(float)((double){x()} {r.choice('+*')} 0.1)",
        )

    def wide(self):
        r, other = self.random, f"((wide)e << {self.random.randint(0, 90)} | {self.word(0)})"
        sign = r.choice(["wide", "__int128"])
        return self.pick(
            lambda: f"w {r.choice('+-*^')} {other}",
            lambda: f"({sign})w >> {self.word(0)} % 128",
            lambda: f"w << {self.word(0)} % 128 | e",
            lambda: f"({sign})w < ({sign}){other} ? w : {other}",
            lambda: self.pick(
                lambda: f"({sign})w {r.choice('/%')} ({sign})({other} >> 1 | 1)",
                lambda: f"({sign})w {r.choice('/%')} {r.choice([8, 1000003])}",
                lambda: f"(wide)({r.choice(['float', 'double'])})(w >> 1)",
            ),
        )

    def test(self, depth=1):
        r = self.random
        first = self.pick(
            lambda: f"({self.word(depth)} & {1 << r.randint(0, 4)})",
            lambda: f"((int){self.word(depth)} {r.choice(['<', '>='])} (int){self.word(0)})",
        )
        if depth > 0 and r.random() < 0.3:
            return f"({first} {r.choice(['&&', '||'])} {self.test(depth - 1)})"
        return first

    def jump(self):
        """Each jump burns fuel, so every kernel ends."""
        to = lambda: f"goto {self.random.choice(self.labels)};"  # noqa: E731
        choice = self.pick(
            lambda: f"if {self.test(0)} {to()}",
            lambda: f"if {self.test(0)} {to()} {to()}",
            lambda: (
                f"switch ({self.word(0)} % 4) {{ case 0: {to()} case 1: {to()} case 3: {to()} }}"
            ),
        )
        return f"if (fuel) {{ --fuel; a = a * 5 + 1; {choice} }}"

    def loop(self, depth):
        self.loops += 1
        i, body = f"i{self.loops}", lambda: self.block(depth - 1, True)
        return self.pick(
            lambda: f"for ({i} = 0; {i} < {self.word(0)} % 4; ++{i}) {body()}",
            lambda: (
                f"{i} = 0; switch ({self.word(0)} % 3) {{ case 0: do {{ {body()} "
                f"case 1: {body()} }} while (++{i} < 3); }}"
            ),
        )

    def switch(self, depth, in_loop):
        r = self.random
        if self.is_kernel and r.random() < 0.3:
            cases = "".join(f"case {n}: tile = tile{r.randrange(3)}; break; " for n in range(4))
            return f"switch ({self.word(0)} % 5) {{ {cases}}} tile[item] += {self.word(1)};"
        labels = [f"case {n}" for n in r.sample(range(8), r.randint(1, 3))] + ["default"]
        r.shuffle(labels)
        cases = "".join(
            f"{label}: {self.statement(depth - 1, in_loop)} {r.choice(['break;', 'break;', ''])} "
            for label in labels
        )
        return f"switch ({self.word(1)} % 8) {{ {cases}}}"

    def statement(self, depth, in_loop=False):
        r = self.random
        inner = lambda: self.block(depth - 1, in_loop)  # noqa: E731
        assign = lambda: f"{self.place()} {r.choice(['=', '+=', '^='])} {self.word()};"  # noqa: E731
        forms = [
            assign,
            assign,
            lambda: f"{r.choice(['f', 's.real', 'u.real'])} = tame({self.real()});",
            lambda: self.pick(
                lambda: f"w = {self.wide()};",
                lambda: f"s = t[{self.word(0)} % 2];",
                lambda: f"t[{self.word(0)} % 2] = s;",
            ),
        ]
        if self.labels:
            forms += [self.jump] * 2
        if self.program.helpers:
            forms.append(
                lambda: f"s = {r.choice(self.program.helpers)}(s, &{r.choice('ab')}, item, in);"
            )
        if in_loop:
            forms.append(lambda: f"if {self.test(0)} {r.choice(['break', 'continue'])};")
        if depth > 0:
            forms += [
                lambda: f"if {self.test()} {inner()} else {inner()}",
                lambda: self.switch(depth, in_loop),
                lambda: self.loop(depth),
            ]
        label = f"{self.unplaced.pop()}: " if self.unplaced and r.random() < 0.5 else ""
        return label + self.pick(*forms)

    def block(self, depth, in_loop=False, count=None):
        count = count or self.random.randint(1, 2)
        return "{\n" + "".join(self.statement(depth, in_loop) + "\n" for _ in range(count)) + "}"

    def body(self, depth, count):
        """It starts from `s` and `a`, and folds everything into `a`."""
        block = self.block(depth, count=count)
        if self.labels:
            block = f"{self.jump()}\n{block}\n{self.jump()}"
        # A variable that the block does not name is left out of the result, and costs nothing.
        folds = {
            "w = ": "(uint)(w >> 96) + (uint)(w >> 64) * 3 + (uint)(w >> 32) * 5 + (uint)w",
            "u.": "u.words[0] * 3 + u.words[1]",
            "t[": self.field("t[item % 2]"),
            "tile": "tile0[item] + tile1[item] * 3 + tile2[item] * 5",
        }
        result = "".join(f"a = a * 31 + {fold};" for key, fold in folds.items() if key in block)
        counters = "".join(f", i{n + 1} = 0" for n in range(self.loops))
        tiles = f"""local uint tile0[{GROUP}], tile1[{GROUP}], tile2[{GROUP}];
            local uint *tiles[] = {{tile0, tile1, tile2}}, *tile = tile0;
            tile0[item] = a; tile1[item] = b; tile2[item] = c;"""
        return f"""uint b = in[item + 1], fuel = 7{counters}; uchar c = a >> 9;
ulong e = (ulong)b * a; wide w = (wide)e << 64 | ~e; float f = (a % 64) * 0.75f + 1;
{self.program.record} t[2] = {{s, {{2}}}}; pun u = {{e}};
uint spare = 9, *own[] = {{&spare, u.words, u.words + 1}};
global const uint* inputs[] = {{in, in + item}};
{tiles if "tile" in block else ""}
{block}
{"".join(label + ": ;" for label in self.unplaced)}
{result}u.real = f + s.real;
a = a * 31 + b * 3 + c + (uint)(e ^ e >> 32) + spare + u.words[0] + {self.field("s")};"""


class Program:
    def __init__(self, seed):
        self.seed, self.random = seed, random.Random(seed)
        self.record, self.helpers = f"record{seed}", []
        self.fields = [
            (f"m{n}", self.random.choice([0, 0, 3])) for n in range(self.random.randint(1, 3))
        ]

    def text(self, depth, count):
        r = self.random
        members = "".join(
            f"{r.choice(UNSIGNED)} {name}{f'[{n}]' if n else ''}; " for name, n in self.fields
        )
        packed = r.choice(["", "", "__attribute__((packed))"])
        text = f"typedef struct {packed} {{ float real; {members}}} {self.record};\n"
        for n in range(r.choice([0, 0, 1, 2])):
            name = f"helper{self.seed}_{n}"
            text += f"""{r.choice(["", "static", "static inline"])} {self.record}
{name}({self.record} s, uint* x, uint item, global const uint* in) {{ uint a = *x;
{Function(self, False).body(1, 1)}
*x = a; return s; }}\n"""
            self.helpers.append(name)
        # The compile for --check gives its results to nobody, so a wrong one is made to show as a
        # write out of bounds.
        return f"""{text}kernel void k{self.seed}(
  global uint* out, global const uint* in, global const uint* expected) {{
uint item = ITEM % {GROUP}, a = in[ITEM]; {self.record} s = {{1, a}};
{Function(self, True).body(depth, count)}
out[expected && expected[ITEM] != a ? 1 << 20 : ITEM] = a; }}\n"""


def source(seed):
    # Compiling takes nearly all of the time, so most kernels are short.
    return Program(seed).text(*((3, 6) if seed % 25 == 0 else (2, 3) if seed % 4 == 0 else (1, 3)))
