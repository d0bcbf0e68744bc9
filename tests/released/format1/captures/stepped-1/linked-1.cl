#include "lib/step.h"
#include "scale.h"
int step_of(int n) { return BASE + n * SCALE; }
