"""Seeded random kernels that Python can run too. A run records, for each work-item, every line that
it comes to and what each variable then holds, which is what a debugger must show."""

import copy
import random
from dataclasses import dataclass

import numpy as np

GROUP, GROUPS, INPUTS, TRIPS = 96, 2, 256, 3
WORD = 2**32
# Bits, and whether they have a sign.
INTEGERS = {"a": (32, False), "b": (32, True), "c": (8, False), "d": (16, True), "e": (64, False)}
TYPE_NAMES = {"a": "uint", "b": "int", "c": "uchar", "d": "short", "e": "ulong"}
PRELUDE = [
    "#pragma OPENCL FP_CONTRACT OFF",
    "typedef struct { ushort low; uint pair[2]; } record;",
    "constant uint primes[4] = {2, 3, 5, 7};",
]
OPERATORS = {
    "({} + {})": lambda x, y: x + y,
    "({} - {})": lambda x, y: x - y,
    "({} * {})": lambda x, y: x * y,
    "({} ^ {})": lambda x, y: x ^ y,
    "({} & {})": lambda x, y: x & y,
    "({} << {})": lambda x, y: x << y % 32,
    "({} >> {})": lambda x, y: x >> y % 32,
    "({} / ({} | 1))": lambda x, y: x // (y | 1),
    "({} % ({} | 1))": lambda x, y: x % (y | 1),
    "(uint)((int){} >> {})": lambda x, y: wrapped(x, 32, True) >> y % 32,
    "min({}, {})": min,
    "max({}, {})": max,
}


def input_at(index):
    return (12345 + index * 16_777_213) % WORD


def wrapped(value, bits, is_signed):
    value %= 1 << bits
    return value - (1 << bits) if is_signed and value >> bits - 1 else value


@dataclass
class Expression:
    text: str
    value: object  # A function of the variables, by name.


@dataclass
class Stop:
    line: int
    trips: tuple  # Of the loops around it, and the line of the call that it is in.
    variables: dict


class Item:
    """The state of one work-item."""

    def __init__(self, variables):
        self.variables, self.trips, self.stops = variables, (), []

    def come_to(self, line):
        own = {name: value for name, value in self.variables.items() if name != "shared"}
        self.stops.append(Stop(line, self.trips, copy.deepcopy(own)))


class Kernel:
    """Each statement is one line. It is run by a generator, which yields at a barrier and returns
    "break" or "continue" to leave a loop."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.lines = list(PRELUDE)
        self.counters = []
        self.helper = self.write_helper()
        self.add("kernel void traced(global uint* out, global const uint* in, uint n) {")
        self.add(f"local uint shared[{GROUP}];")
        self.statements = self.write_declarations()
        self.first_random_line = len(self.lines) + 1
        self.statements += [self.statement(2, True, False) for _ in range(5)]
        result = "a + b + c + d + (uint)(e ^ e >> 32) + (uint)f + v.x + v.y + v.z + v.w + s.low"
        self.statements.append(self.simple(f"out[i] = {result} + s.pair[a % 2] + own[item % 5];"))
        self.statements.append(self.simple("}"))
        self.source = "\n".join(self.lines) + "\n"

    def add(self, text):
        self.lines.append(text)
        return len(self.lines)

    def pick(self, *forms):
        return self.random.choice(forms)()

    def leaf(self):
        name = self.random.choice([*INTEGERS, "item", "n", *self.counters])
        number = self.random.getrandbits(self.random.choice([3, 32]))
        axis = self.random.randrange(4)
        return self.random.choice(
            [Expression(f"(uint){name}", lambda v: v[name] % WORD)] * 5
            + [
                Expression(f"{number}U", lambda _: number),
                Expression(f"v.{'xyzw'[axis]}", lambda v: v["v"][axis]),
                Expression("(uint)s.low", lambda v: v["s"]["low"]),
                Expression("(uint)f", lambda v: int(v["f"])),
                Expression("(uint)(e >> 29)", lambda v: (v["e"] >> 29) % WORD),
            ]
        )

    def word(self, depth=2):
        if depth == 0:
            return self.leaf()
        x, y = self.word(depth - 1), self.word(depth - 1)
        form, operator = self.random.choice(list(OPERATORS.items()))
        binary = Expression(
            form.format(x.text, y.text), lambda v: operator(x.value(v), y.value(v)) % WORD
        )
        test = self.test(0)
        return self.random.choice(
            [binary] * 6
            + [
                Expression(f"in[{x.text} % {INPUTS}]", lambda v: input_at(x.value(v) % INPUTS)),
                Expression(f"own[{x.text} % 5]", lambda v: v["own"][x.value(v) % 5]),
                Expression(f"s.pair[{x.text} % 2]", lambda v: v["s"]["pair"][x.value(v) % 2]),
                Expression(f"primes[{x.text} % 4]", lambda v: (2, 3, 5, 7)[x.value(v) % 4]),
                Expression(
                    f"({test.text} ? {x.text} : {y.text})",
                    lambda v: x.value(v) if test.value(v) else y.value(v),
                ),
            ]
        )

    def test(self, depth=1):
        first, y, limit = self.word(depth), self.word(depth), self.random.randint(2, 4)
        # Clang leaves no code, and so no stop, for an `if` on a constant.
        x = Expression(f"({first.text} ^ n)", lambda v: first.value(v) ^ TRIPS)
        return self.random.choice(
            [
                Expression(f"({x.text} < {y.text})", lambda v: x.value(v) < y.value(v)),
                Expression(f"({x.text} % {limit} == 0)", lambda v: x.value(v) % limit == 0),
                Expression(
                    f"({x.text} % 2 == 1 && {y.text} % {limit} != 0)",
                    lambda v: x.value(v) % 2 == 1 and y.value(v) % limit != 0,
                ),
            ]
        )

    def simple(self, text, effect=lambda _: None, leaves=None, waits=False):
        line = self.add(text)

        def run(item):
            # Lanes that leave a loop on different trips do so together, after the last trip.
            item.trips = item.trips[:-1] if leaves == "break" else item.trips
            item.come_to(line)
            effect(item.variables)
            if waits:
                yield
            return leaves

        return run

    def assign(self, text, name, value):
        return self.simple(text, lambda v: v.update({name: value(v)}))

    def write_helper(self):
        factor = self.random.getrandbits(16)
        self.add("uint mix_in(uint x, uint* total) {")
        body = [
            self.assign(f"uint y = x * {factor};", "y", lambda v: v["x"] * factor % WORD),
            self.assign("*total ^= y >> 3;", "*total", lambda v: v["*total"] ^ v["y"] >> 3),
            self.simple("return x + y;"),
        ]
        self.add("}")
        return body

    def write_declarations(self):
        def integer(name, offset):
            return self.assign(
                f"{TYPE_NAMES[name]} {name} = in[i + {offset}] * 0x100000001UL;",
                name,
                lambda v: wrapped(input_at(v["i"] + offset) * (WORD + 1), *INTEGERS[name]),
            )

        return [
            self.assign("uint i = get_global_id(0);", "i", lambda v: v["get_global_id(0)"]),
            self.assign("uint item = get_local_id(0);", "item", lambda v: v["i"] % GROUP),
            *(integer(name, offset) for offset, name in enumerate(INTEGERS)),
            self.assign("float f = c * 0.3f;", "f", lambda v: np.float32(v["c"]) * np.float32(0.3)),
            self.assign(
                "uint4 v = vload4(0, in + i);",
                "v",
                lambda v: [input_at(v["i"] + k) for k in range(4)],
            ),
            self.assign(
                "record s = {item, {a, 7}};", "s", lambda v: {"low": v["item"], "pair": [v["a"], 7]}
            ),
            self.assign("uint own[5] = {1, 2, i, 4, 5};", "own", lambda v: [1, 2, v["i"], 4, 5]),
        ]

    def change_integer(self):
        name, x = self.random.choice(list(INTEGERS)), self.word()
        sign, combine = self.random.choice([("=", lambda _, y: y), ("+=", int.__add__)])
        return self.assign(
            f"{name} {sign} {x.text};",
            name,
            lambda v: wrapped(combine(v[name], x.value(v)), *INTEGERS[name]),
        )

    def change_real(self):
        x = self.word(1)
        return self.assign(
            f"f = f * 0.75f + {x.text} % 100;",
            "f",
            lambda v: v["f"] * np.float32(0.75) + np.float32(x.value(v) % 100),
        )

    def change_vector(self):
        x, order = self.word(1), self.random.choices(range(4), k=4)
        return self.assign(
            f"v = v.{''.join('xyzw'[axis] for axis in order)} + {x.text};",
            "v",
            lambda v: [(v["v"][axis] + x.value(v)) % WORD for axis in order],
        )

    def change_element(self):
        at, x = self.leaf(), self.word(1)
        text, elements = self.random.choice(
            [("own[{} % 5]", lambda v: v["own"]), ("s.pair[{} % 2]", lambda v: v["s"]["pair"])]
        )

        def store(v):
            elements(v)[at.value(v) % len(elements(v))] = x.value(v)

        return self.simple(f"{text.format(at.text)} = {x.text};", store)

    def call(self):
        x = self.word(1)
        line = self.add(f"b = mix_in({x.text}, &a);")

        def run(item):
            item.come_to(line)
            caller, trips = item.variables, item.trips
            item.variables = {"x": x.value(caller), "*total": caller["a"]}
            item.trips += (line,)
            yield from sequence(self.helper, item)
            own, item.variables, item.trips = item.variables, caller, trips
            caller.update(a=own["*total"], b=wrapped(own["x"] + own["y"], 32, True))

        return run

    def exchange(self):
        x, at = self.word(1), self.leaf()

        def store(v):
            v["shared"][v["item"]] = x.value(v)

        steps = [
            self.simple(f"shared[item] = {x.text};", store),
            self.simple("barrier(CLK_LOCAL_MEM_FENCE);", waits=True),
            self.assign(
                f"a ^= shared[{at.text} % {GROUP}];",
                "a",
                lambda v: v["a"] ^ v["shared"][at.value(v) % GROUP],
            ),
            self.simple("barrier(CLK_LOCAL_MEM_FENCE);", waits=True),
        ]
        return lambda item: sequence(steps, item)

    def block(self, depth, is_uniform, can_leave):
        count = self.random.randint(1, 3)
        return [self.statement(depth, is_uniform, can_leave) for _ in range(count)]

    def branch(self, write_first, write_second=None):
        test = self.test()
        line = self.add(f"if {test.text} {{")
        first, second = write_first(), []
        if write_second:
            self.add("} else {")
            second = write_second()
        self.add("}")

        def run(item):
            item.come_to(line)
            return (yield from sequence(first if test.value(item.variables) else second, item))

        return run

    def loop(self, depth, is_uniform):
        name, x = f"k{len(self.counters)}", self.leaf()
        limit = (
            Expression("n", lambda _: TRIPS)
            if is_uniform
            else Expression(f"{x.text} % 4", lambda v: x.value(v) % 4)
        )
        line = self.add(f"for (uint {name} = 0; {name} < {limit.text}; ++{name}) {{")
        self.counters.append(name)
        body = self.block(depth - 1, is_uniform, not is_uniform)
        self.counters.pop()
        self.add("}")

        def run(item):
            item.come_to(line)
            trips, variables = item.trips, item.variables
            variables[name] = 0
            while variables[name] < limit.value(variables):
                item.trips = (*trips, variables[name])
                if (yield from sequence(body, item)) == "break":
                    break
                item.come_to(line)
                variables[name] += 1
            item.trips = trips
            del variables[name]

        return run

    def statement(self, depth, is_uniform, can_leave):
        forms = [self.change_integer] * 2
        forms += [self.change_real, self.change_vector, self.change_element, self.call]
        if is_uniform:
            forms.append(self.exchange)
        if can_leave:
            way = self.random.choice(["break", "continue"])
            forms.append(lambda: self.branch(lambda: [self.simple(way + ";", leaves=way)]))
        if depth > 0:
            inner = lambda: self.block(depth - 1, False, can_leave)  # noqa: E731
            forms += [
                lambda: self.branch(inner),
                lambda: self.branch(inner, inner),
                lambda: self.loop(depth, is_uniform),
                lambda: self.loop(depth, False),
            ]
        return self.pick(*forms)

    def run_group(self, group):
        """Gives the stops of each of its work-items."""
        shared = [0] * GROUP
        items = [
            Item({"get_global_id(0)": group * GROUP + place, "n": TRIPS, "shared": shared})
            for place in range(GROUP)
        ]
        running = [sequence(self.statements, item) for item in items]
        while running:
            running = [each for each in running if next(each, "done") != "done"]
        return [item.stops for item in items]


def sequence(statements, item):
    for statement in statements:
        if leaves := (yield from statement(item)):
            return leaves
    return None
