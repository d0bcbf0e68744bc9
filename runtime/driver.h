// The driver as a library, for the clscope command. Other programs reach it through the loader.
#pragma once

#include <string>

#include "runtime/cl.h"

namespace clscope::runtime {

const cl_icd_dispatch& dispatch_table();

// Why this thread's latest refused call was refused.
std::string last_refusal();
// Keeps the driver from printing that reason itself, for this thread.
void explain_nothing();

// Gives a program's source the name that its build log and the reports use.
void name_source(cl_program program, const std::string& name);

}  // namespace clscope::runtime
