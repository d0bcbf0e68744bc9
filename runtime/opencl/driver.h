// The driver as a library, for the clscope command. Other programs reach it through the loader.
#pragma once

#include <string>

#include "program/program.h"
#include "runtime/opencl/cl.h"

namespace clscope::runtime {

const cl_icd_dispatch& dispatch_table();

// Why this thread's latest refused call was refused.
std::string last_refusal();
// Keeps the driver from printing that reason itself, for this thread.
void explain_nothing();

// Gives a program's source the name that its build log and the reports use.
void name_source(cl_program program, const std::string& name);
const program::Kernel& signature_of(cl_kernel kernel);
// Puts the next buffer or program at this device address, if it is free, as a replay needs.
void place_next_at(std::uint64_t device_address);

}  // namespace clscope::runtime
