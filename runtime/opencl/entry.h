// Turns plain functions, which throw, into the entry points of the dispatch table. A function that
// returns nothing gives an entry that returns a code; any other gains OpenCL's errcode_ret.
#pragma once

#include <algorithm>
#include <cstddef>

#include "runtime/engine/lock.h"
#include "runtime/engine/program_clock.h"
#include "runtime/opencl/api_error.h"

namespace clscope::runtime::opencl {

// The one place where exceptions become error codes. It takes the exception being handled, keeps
// its reason for last_error_reason(), and prints that if the settings ask.
cl_int explain_exception(const char* call) noexcept;

// Runs the body of an API call under the lock, and gives its error code.
template <class Body>
cl_int guarded(const char* call, const Body& body) noexcept {
  const EngineLock lock;
  const StoppedClock stopped;
  try {
    body();
    return CL_SUCCESS;
  } catch (...) {
    return explain_exception(call);
  }
}

// A call's name as a template argument.
template <std::size_t N>
struct CallName {
  constexpr CallName(const char (&name)[N]) { std::copy_n(name, N, text); }
  char text[N]{};
};

template <CallName name, auto function>
struct Entry;

template <CallName name, class... Args, void (*function)(Args...)>
struct Entry<name, function> {
  static cl_int call(Args... args) {
    return guarded(name.text, [&] { function(args...); });
  }
};

template <CallName name, class Result, class... Args, Result* (*function)(Args...)>
struct Entry<name, function> {
  static Result* call(Args... args, cl_int* code_out) {
    Result* result = nullptr;
    const cl_int code = guarded(name.text, [&] { result = function(args...); });
    if (code_out != nullptr) *code_out = code;
    return result;
  }
};

#define CLSCOPE_ENTRY(name, ...) (table.name = &Entry<#name, &__VA_ARGS__>::call)

// Each fills the slots of one source file's entry points.
void add_platform_entries(cl_icd_dispatch& table);
void add_device_entries(cl_icd_dispatch& table);
void add_device_info_entries(cl_icd_dispatch& table);
void add_context_entries(cl_icd_dispatch& table);
void add_queue_entries(cl_icd_dispatch& table);
void add_event_entries(cl_icd_dispatch& table);
void add_memory_entries(cl_icd_dispatch& table);
void add_image_entries(cl_icd_dispatch& table);
void add_transfer_entries(cl_icd_dispatch& table);
void add_mapping_entries(cl_icd_dispatch& table);
void add_sampler_entries(cl_icd_dispatch& table);
void add_program_entries(cl_icd_dispatch& table);
void add_building_entries(cl_icd_dispatch& table);
void add_kernel_entries(cl_icd_dispatch& table);
void add_launch_entries(cl_icd_dispatch& table);
void add_svm_entries(cl_icd_dispatch& table);
void add_pipe_entries(cl_icd_dispatch& table);
void add_absent_entries(cl_icd_dispatch& table);

}  // namespace clscope::runtime::opencl
