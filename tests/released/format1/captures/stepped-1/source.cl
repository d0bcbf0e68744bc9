#include "lib/step.h"
__kernel void stepped(__global int* p) { p[get_global_id(0)] += step_of(1); }
