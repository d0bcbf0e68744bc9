// A group copies its part of the image, with a border, into LDS, and filters it from there.
#define PITCH (SIDE + TAPS - 1)
#define TILE_WIDTH (WIDTH * COLUMNS + TAPS - 1)
#define TILE_HEIGHT (HEIGHT * ROWS + TAPS - 1)
// Whether the last groups reach past the image.
#define RAGGED (SIDE % (WIDTH * COLUMNS) || SIDE % (HEIGHT * ROWS))

kernel void convolution(global float* out, global float* image, constant float* weights) {
  local float tile[TILE_HEIGHT][TILE_WIDTH + PADDING];
  const int x = get_local_id(0), y = get_local_id(1);
  const int left = get_group_id(0) * (WIDTH * COLUMNS), top = get_group_id(1) * (HEIGHT * ROWS);
#pragma unroll
  for (int row = y; row < TILE_HEIGHT; row += HEIGHT)
#pragma unroll
    for (int column = x; column < TILE_WIDTH; column += WIDTH)
      if (!RAGGED || (top + row < PITCH && left + column < PITCH))
        tile[row][column] = image[(top + row) * PITCH + left + column];
  barrier(CLK_LOCAL_MEM_FENCE);

  float total[COLUMNS * ROWS] = {0};
#pragma unroll
  for (int tap = 0; tap < TAPS * TAPS; tap++)
#pragma unroll
    for (int pixel = 0; pixel < COLUMNS * ROWS; pixel++)
      total[pixel] += weights[tap] * tile[y + pixel / COLUMNS * HEIGHT + tap / TAPS]
                                         [x + pixel % COLUMNS * WIDTH + tap % TAPS];
#pragma unroll
  for (int pixel = 0; pixel < COLUMNS * ROWS; pixel++) {
    const int row = top + y + pixel / COLUMNS * HEIGHT, column = left + x + pixel % COLUMNS * WIDTH;
    if (!RAGGED || (row < SIDE && column < SIDE)) out[row * SIDE + column] = total[pixel];
  }
}
