#include "step.h"
__kernel void add(__global int* p) { p[get_global_id(0)] += STEP; }
