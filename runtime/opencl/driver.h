// The driver as a library, for the player of launch files and for tests. Other programs reach it
// through the ICD loader.
#pragma once

#include <string>

#include "program/build.h"
#include "runtime/opencl/cl.h"

namespace clscope::runtime::opencl {

const cl_icd_dispatch& dispatch_table();

// Why this thread's latest failed call failed.
std::string last_error_reason();
// Keeps the driver from printing such reasons unasked, for this thread.
void suppress_error_reasons();

// Writes the reports that the environment asks for. Nothing is recorded afterwards.
void finish_recording();

// A program of the request's sources, with their names, options and headers, for clBuildProgram to
// build. Null if the context is not valid.
cl_program create_program(cl_context context, const program::BuildRequest& request);
const program::Kernel& signature_of(cl_kernel kernel);
// Tells --check that the zeros with which a new buffer starts are meant.
void count_as_written(cl_mem buffer);
// Puts the next memory object or program at this device address, if it is free, as a replay needs.
void place_next_at(std::uint64_t device_address);

}  // namespace clscope::runtime::opencl
