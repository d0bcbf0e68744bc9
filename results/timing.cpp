#include "results/timing.h"
