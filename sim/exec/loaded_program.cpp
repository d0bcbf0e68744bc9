#include "sim/exec/loaded_program.h"
