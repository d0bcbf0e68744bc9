"""Where the driver does as AMD's does, and what --identity amd adds."""

import pytest

DESCRIBE = """
device = queue.device
print(device.platform.name, device.platform.vendor, device.platform.version, sep="|")
print(device.version, device.driver_version, sep="|")
names = %r
tests = "".join(f"\\n#ifdef {name}\\nout[{n}] = 1;\\n#endif\\n" for n, name in enumerate(names))
found = np.zeros(len(names), np.int32)
out = buffer(found)
kernel("kernel void k(global int* out) {" + tests + "}")(queue, (1,), None, out)
cl.enqueue_copy(queue, found, out)
print(*[name for name, flag in zip(names, found) if flag])
print(*[name for name in names if name in device.extensions.split()])
"""
NAMES = ["__AMD__", "__GPU__", "__Cypress__", "__Tahiti__", "__gfx1010__", "__AMDGCN__"]
NAMES += ["cl_amd_popcnt", "cl_amd_printf", "cl_khr_subgroups", "cl_khr_subgroup_ballot"]
AMD = "AMD Accelerated Parallel Processing|Advanced Micro Devices, Inc.|OpenCL {} AMD-APP (3581.0)"


def printed(clscope, body, *options):
    return clscope("run", "-q", *options, *clscope.program(body)).stdout.splitlines()


@pytest.mark.parametrize(("card", "chip"), [("hd5870", "Cypress"), ("hd7970", "Tahiti")])
def test_an_older_card_looks_as_it_did_with_amds_driver(clscope, card, chip):
    assert printed(clscope, DESCRIBE % NAMES, "-d", card, "--identity", "amd") == [
        AMD.format("1.2"),
        "OpenCL 1.2 AMD-APP (3581.0)|3581.0 (PAL,HSAIL)",
        f"__AMD__ __GPU__ __{chip}__ cl_amd_popcnt cl_amd_printf",
        "cl_amd_popcnt cl_amd_printf",
    ]


def test_a_newer_card_looks_as_it_does_with_rocm(clscope):
    assert printed(clscope, DESCRIBE % NAMES, "--identity", "amd") == [
        AMD.format("2.0"),
        "OpenCL 2.0 |3581.0 (HSA1.1,LC)",
        "__AMD__ __gfx1010__ __AMDGCN__ cl_khr_subgroups",
        "cl_khr_subgroups",
    ]
    own = printed(clscope, DESCRIBE % NAMES)
    assert own[0].startswith("clscope|clscope|OpenCL 2.0 clscope ")
    assert own[2] == own[3] == "cl_amd_printf cl_khr_subgroups cl_khr_subgroup_ballot"


def test_another_identity_is_refused(clscope):
    error = clscope("run", "--identity", "nvidia", clscope.scale(), status=2).stderr
    assert "must be clscope or amd" in error


def test_a_capture_keeps_the_identity_that_it_was_built_with(clscope):
    body = '''
count = kernel("""#pragma OPENCL EXTENSION cl_amd_popcnt : enable
kernel void k(global int2* x) { *x = popcnt(*x) + __Tahiti__; }""")
x = np.int32([7, -1])
data = buffer(x)
count(queue, (1,), None, data)
cl.enqueue_copy(queue, x, data)
print(*x, count.get_arg_info(0, cl.kernel_arg_info.NAME))'''
    options = ["-d", "hd7970", "--identity", "amd", "--capture", "c"]
    assert printed(clscope, body, *options) == ["4 33 x"]
    clscope("run", *(clscope.folder / "c").glob("*/launch.toml"))


GROUP = """
size = np.zeros(2, np.int32)
out = buffer(size)
image = cl.Image(context, 0, cl.ImageFormat(cl.channel_order.R, cl.channel_type.FLOAT), (64, 64))
def group_of(attribute, access, local=None):
    kernel(f"kernel {attribute} void k(global int2* out, {access} image2d_t image) {{"
           "if (get_global_id(0) + get_global_id(1) == 0)"
           "  *out = (int2)(get_local_size(0), get_local_size(1)); }"
    )(queue, (64, 64), local, out, image)
    cl.enqueue_copy(queue, size, out)
    print(*size)
group_of("", "read_only")
group_of("", "write_only")
group_of("__attribute__((reqd_work_group_size(32, 2, 1)))", "read_only")
group_of("__attribute__((amdgpu_flat_work_group_size(1, 1024)))", "read_only", (64, 16))
"""


def test_groups_have_the_sizes_that_amds_driver_gives_them(clscope):
    assert printed(clscope, GROUP) == ["16 16", "8 8", "32 2", "64 16"]


def test_compute_units_are_wgps_unless_in_cu_mode(clscope):
    body = "print(queue.device.max_compute_units)"
    assert printed(clscope, body) == ["20"]
    assert printed(clscope, body, "--set", "dispatch.cu_mode=true") == ["40"]


EXACT = """
assert queue.device.single_fp_config & cl.device_fp_config.CORRECTLY_ROUNDED_DIVIDE_SQRT
a, b = np.random.default_rng(1).uniform(0.01, 100, (2, 4096)).astype(np.float32)
result = np.zeros((4096, 2), np.float32)
out = buffer(result)
source = '''kernel void k(global float2* out, global float* a, global float* b) {
  int i = get_global_id(0); out[i] = (float2)(a[i] / b[i], sqrt(a[i])); }'''
program = cl.Program(context, source).build("-cl-fp32-correctly-rounded-divide-sqrt")
program.k(queue, a.shape, None, out, buffer(a), buffer(b))
cl.enqueue_copy(queue, result, out)
print((result[:, 0] != a / b).sum(), (result[:, 1] != np.sqrt(a)).sum())
"""


@pytest.mark.parametrize("card", ["hd5870", "hd7970", "rx5700xt"])
def test_exact_division_is_reported_and_is_exact(clscope, card):
    assert printed(clscope, EXACT, "-d", card) == ["0 0"]


REREAD = """
data = np.ones(4096, np.float32)
flags = cl.mem_flags.USE_HOST_PTR
layout = cl.ImageFormat(cl.channel_order.R, cl.channel_type.FLOAT)
image = cl.Image(context, flags, layout, (64, 64), hostbuf=data.copy())
total = kernel('''kernel void k(global float* out, global float* in, read_only image2d_t image) {
  float sum = 0;
  for (int n = 0; n < 64; ++n) sum += in[(get_global_id(0) + 64 * n) % 4096];
  out[get_global_id(0)] = sum + read_imagef(image, (int2)(get_local_id(0), 1)).x; }''')
arguments = buffer(data), cl.Buffer(context, flags, hostbuf=data), image
for _ in range(2):
    total(queue, (4096,), (64,), *arguments).wait()
"""


def test_a_host_pointers_buffer_crosses_the_bus_once_a_launch_and_its_image_never(clscope):
    run = clscope.json("run", "--no-sampling", *clscope.program(REREAD))
    assert [each["counters"]["host_read_bytes"] for each in run["launches"]] == [4096 * 4] * 2
