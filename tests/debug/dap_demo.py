"""A kernel for the tests of clscope debug --dap, its values, and the fixtures that start it."""

import pytest
from dap_client import Client

LANES = {"hd5870": 64, "hd7970": 64, "rx5700xt": 32}
on_each_family = pytest.mark.parametrize("device", LANES)

KERNEL = """\
typedef struct { int count; float2 at; short tag[3]; } Cell;

int twice(int x) {
  int y = 2 * x;
  return y + 3;
}

kernel void demo(global const int* in, global int* out, int n) {
  local int tile[128];
  int i = get_global_id(0);
  int l = get_local_id(0);
  Cell cell = {in[i], (float2)(i, 0.5f), {1, 2, 3}};
  float4 v = (float4)(1, 2, 3, 4) * (float)i;
  int sum = 0;
  for (int k = 0; k < n; ++k) {
    sum += in[i + k] * (k + 1);
  }
  if (i % 3 != 0) {
    sum -= cell.count;
  } else {
    sum = twice(sum);
  }
  tile[l] = sum;
  barrier(CLK_LOCAL_MEM_FENCE);
  out[i] = tile[127 - l] + (int)v.w + cell.tag[1];
}
"""

LAUNCH = """\
source = "demo.cl"
global = 256
group = 128
args = { n = 3 }
[buffers]
in = { count = 2048, type = "int", range = { start = 5, step = 7 } }
out = { count = 256, type = "int" }
"""

PROGRAM = f'''
import os, sys
demo = kernel("""
{KERNEL}""")
data, out = buffer(5 + 7 * np.arange(2048, dtype=np.int32)), buffer(np.zeros(256, np.int32))
print("before", sys.argv[1:], os.environ.get("GREETING"), os.getcwd(), flush=True)
for n in (1, 2, 3):
    demo(queue, (256,), (128,), data, out, np.int32(n))
result = np.empty(256, np.int32)
cl.enqueue_copy(queue, result, out)
print(result.tolist())
print("to the other stream", file=sys.stderr)
sys.exit(7)
'''

PRINT_PID = "import os; print(os.getpid(), flush=True)"

ENDLESS = """\
code = '''
kernel void spin(global volatile int* flag) {
  int trips = 0;
  while (flag[0] == 0) {
    trips += 1;
  }
  flag[1] = trips;
}
'''
global = 64
group = 64
[buffers]
flag = { count = 2, type = "int" }
"""


def line_of(text, source=KERNEL):
    (number,) = [number for number, line in enumerate(source.split("\n"), 1) if text in line]
    return number


FIRST, LOOP, ADD, IF = map(line_of, ["int i =", "for (", "sum +=", "if ("])
CALL, SUBTRACT, STORE, BARRIER, LAST = map(
    line_of, ["= twice", "sum -=", "tile[l]", "barrier", "out[i]"]
)
DOUBLE, RETURN = map(line_of, ["int y", "return"])


def data(i):
    return 5 + 7 * i


def sum_after(trips, i):
    return sum(data(i + k) * (k + 1) for k in range(trips))


def stored(i):
    return 2 * sum_after(3, i) + 3 if i % 3 == 0 else sum_after(3, i) - data(i)


def result(i):
    return stored(i // 128 * 128 + 127 - i % 128) + 4 * i + 2


@pytest.fixture
def connect(clscope):
    clients = []

    def connect(*words):
        clients.append(Client(clscope, *words))
        return clients[-1]

    yield connect
    for client in clients:
        client.close()


@pytest.fixture
def source(clscope):
    """The kernel's file, beside its launch file, in a folder that is not the current one."""
    (clscope.folder / "käse dir").mkdir()
    clscope.write("käse dir/demo.toml", LAUNCH)
    return clscope.write("käse dir/demo.cl", KERNEL)


@pytest.fixture
def launch(connect, source):
    """Starts a session in nvim-dap's order, with breakpoints in the kernel's file."""

    def launch(*breakpoints, functions=(), program="käse dir/demo.toml", **arguments):
        client = connect()
        client.initialize(supportsVariableType=True)
        client("launch", **{"program": str(program), "device": "hd7970"} | arguments)
        if breakpoints:
            client.break_in(source, *breakpoints)
        if functions:
            client("setFunctionBreakpoints", breakpoints=functions)
        client("configurationDone")
        return client

    return launch


def at(line, item):
    return {"line": line, "condition": f"get_global_id(0) == {item}"}
