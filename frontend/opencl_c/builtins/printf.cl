// The run-time half of printf. passes/printf_lowering.cpp writes the calls of it.
#include "library.h"

// Returns room for one record, or null when the buffer is full. The buffer starts with the offset
// of its next free byte, and its size.
INLINE global char* __clscope_printf_reserve(uint bytes) {
  typedef global uint* Words;
  Words buffer = *HIDDEN(Words, 72);
  const uint room = buffer[1];
  if (buffer[0] > room) return 0;
  const uint start = atomic_add(buffer, bytes);
  return start + bytes <= room ? (global char*)buffer + start : 0;
}
