"""The time of a million hashes in hashcat's main kernel, which is read from Debian's hashcat-data.

    rate:MODE     MODE is hashcat's number for the hash

The kernel runs with two short loop counts. Their difference gives the steady rate of a long launch.
"""

import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyopencl as cl
from host import build, definitions, queue, run_cases, time_us, upload

HASHCAT = Path("/usr/share/hashcat/OpenCL")
MD5, SHA256, SHA512, BCRYPT = 0, 1400, 1700, 3200
BCRYPT_ROUNDS = 32  # In one hash, at the cost that hashcat's benchmark uses.
BCRYPT_STATE_WORDS = 1060

# Every kernel of hashcat takes the same 24 buffers, and then its parameters. These four are read.
BUFFER_COUNT = 24
PASSWORDS, VARIANTS, STATES, DIGESTS = 0, 3, 4, 15


@dataclass
class Hash:
    compared_words: tuple[int, int, int, int]  # Of the digest.
    digest_words: int
    loop_counts: tuple[int, int]
    group_size: int = 256


HASHES = {
    MD5: Hash((0, 3, 2, 1), 4, (192, 384)),
    SHA256: Hash((3, 7, 2, 6), 8, (32, 64)),
    SHA512: Hash((14, 15, 6, 7), 16, (4, 8)),
    BCRYPT: Hash((0, 1, 2, 3), 6, (0, 1), group_size=16),
}


def main_kernel(mode: int) -> cl.Kernel:
    """Builds the kernel that a brute-force attack spends its time in, without its file's others."""
    file, entry = ("-pure.cl", "loop") if mode == BCRYPT else ("_a3-optimized.cl", "s04")
    head, *kernels = re.split(r"(?m)^(?=KERNEL_FQ)", (HASHCAT / f"m{mode:05}{file}").read_text())
    source = head + next(kernel for kernel in kernels if f"m{mode:05}_{entry}" in kernel)
    options = "-w -DXM2S(x)=#x -DM2S(x)=XM2S(x)" + definitions(
        KERNEL_STATIC=1,
        INCLUDE_PATH=HASHCAT,
        LOCAL_MEM_TYPE=1,
        VENDOR_ID=1,
        VECT_SIZE=1,
        DEVICE_TYPE=4,
        DGST_ELEM=HASHES[mode].digest_words,
        KERN_TYPE=mode,
        ATTACK_EXEC=10 if mode == BCRYPT else 11,
        ATTACK_KERN=3,
        ATTACK_MODE=3,
        **{f"DGST_R{i}": word for i, word in enumerate(HASHES[mode].compared_words)},
    )
    if mode == BCRYPT:
        options += definitions(FIXED_LOCAL_SIZE=HASHES[mode].group_size)
    return build(source, options).all_kernels()[0]


def items_per_unit(mode: int, kernel: cl.Kernel) -> int:
    """Enough work-items to fill one of the compute units that OpenCL reports."""
    if mode != BCRYPT:
        return 3072 if mode == SHA512 else 1024
    # Each takes 4 KiB of LDS. RDNA reports pairs of compute units, which have 128 KiB.
    wave_size = cl.kernel_work_group_info.PREFERRED_WORK_GROUP_SIZE_MULTIPLE
    return 32 if kernel.get_work_group_info(wave_size, queue.device) == 32 else 16


def million_hashes_us(mode: int) -> float:
    kernel = main_kernel(mode)
    items = int(queue.device.max_compute_units) * items_per_unit(mode, kernel)
    random = np.random.default_rng(0)

    def noise(words: int) -> object:
        return random.integers(0, 1 << 32, words, np.uint32)

    buffers = [upload(np.zeros(1024, np.uint32)) for _ in range(BUFFER_COUNT)]
    passwords = np.zeros((items, 65), np.uint32)  # 64 words of text, and then its length.
    passwords[:, 1], passwords[:, 64] = noise(items), 7
    inputs = passwords, noise(1024), noise(16)
    buffers[PASSWORDS], buffers[VARIANTS], buffers[DIGESTS] = map(upload, inputs)
    if mode == BCRYPT:
        buffers[STATES] = upload(noise(items * BCRYPT_STATE_WORDS))

    times = []
    few, many = HASHES[mode].loop_counts
    for loops in few, many:
        # hashcat's kernel_param_t, with loop_cnt, il_cnt and gid_max filled in.
        fields = [1, 5, 13, 0, 0, loops, loops, 1, 0, 0, 0, 0, 0, 0, items, 0]
        parameters = upload(np.array(fields, np.uint32))
        times.append(time_us(kernel, (items,), (HASHES[mode].group_size,), *buffers, parameters))
    hashes = items * (many - few) / (BCRYPT_ROUNDS if mode == BCRYPT else 1)
    return (times[1] - times[0]) / hashes * 1e6


if __name__ == "__main__":
    run_cases({"rate": million_hashes_us})
