"""A 15 x 15 filter over 4096 x 4096 floats, tiled in LDS, in the shapes that an auto-tuner tried.

    filter:WIDTH:HEIGHT:COLUMNS:ROWS:PADDED

A group is WIDTH x HEIGHT work-items, and each of them computes COLUMNS x ROWS pixels.
"""

from host import allocate, load_kernel, round_up, run_cases, time_us

SIDE = 4096
TAPS = 15
BORDER = TAPS - 1
BANKS = 32


def filter_us(width: int, height: int, columns: int, rows: int, padded: int) -> float:
    # Padding makes a row of the tile as long as a row of the group, modulo the banks.
    padding = (width - (width * columns + BORDER)) % BANKS if padded and width % BANKS else 0
    kernel = load_kernel(
        "convolution",
        SIDE=SIDE,
        TAPS=TAPS,
        WIDTH=width,
        HEIGHT=height,
        COLUMNS=columns,
        ROWS=rows,
        PADDING=padding,
    )
    items = round_up(SIDE, width * columns) // columns, round_up(SIDE, height * rows) // rows
    buffers = [allocate(4 * side * side) for side in (SIDE, SIDE + BORDER, TAPS)]
    return time_us(kernel, items, (width, height), *buffers)


if __name__ == "__main__":
    run_cases({"filter": filter_us})
