#include "runtime/opencl/entry.h"

#include <array>
#include <cstdio>
#include <new>

#include "runtime/opencl/driver.h"
#include "runtime/opencl/platform/platform.h"

namespace clscope::runtime {
namespace {

// Of fixed size, so that a reason can be kept when memory has run out.
thread_local std::array<char, 1024> latest_reason{};
thread_local bool is_silent = false;

// A limit of the simulated card is always explained, since the program may never have met it.
bool should_explain(cl_int code) {
  constexpr unsigned kMostUnasked = 10;
  static unsigned unasked = 0;
  const Settings& settings = platform().settings;
  if (settings.explain) return true;
  constexpr std::array kLimits = {CL_OUT_OF_RESOURCES,        CL_MEM_OBJECT_ALLOCATION_FAILURE,
                                  CL_INVALID_WORK_GROUP_SIZE, CL_INVALID_WORK_ITEM_SIZE,
                                  CL_INVALID_BUFFER_SIZE,     CL_INVALID_IMAGE_SIZE,
                                  CL_INVALID_KERNEL_ARGS,     CL_INVALID_OPERATION,
                                  CL_BUILD_PROGRAM_FAILURE};
  return !is_silent && !settings.quiet && std::ranges::count(kLimits, code) > 0 &&
         unasked++ < kMostUnasked;
}

cl_int explain(const char* call, cl_int code, const char* reason) {
  std::snprintf(latest_reason.data(), latest_reason.size(), "%s", reason);
  if (should_explain(code)) {
    const std::string_view name = name_of_code(code);
    std::fprintf(stderr, "clscope: %s: %.*s: %s\n", call, static_cast<int>(name.size()),
                 name.data(), reason);  // NOLINT(bugprone-suspicious-stringview-data-usage)
  }
  return code;
}

}  // namespace

cl_int explain_exception(const char* call) noexcept {
  try {
    throw;
  } catch (const Refusal& refusal) {
    return explain(call, refusal.code(), refusal.what());
  } catch (const std::bad_alloc&) {
    return explain(call, CL_OUT_OF_HOST_MEMORY, "the host has run out of memory");
  } catch (const std::exception& error) {
    return explain(call, CL_OUT_OF_RESOURCES, error.what());
  } catch (...) {
    return explain(call, CL_OUT_OF_RESOURCES, "an unknown exception");
  }
}

void explain_nothing() { is_silent = true; }
std::string last_refusal() { return latest_reason.data(); }

const cl_icd_dispatch& dispatch_table() {
  static const cl_icd_dispatch kTable = [] {
    cl_icd_dispatch table{};
    for (const auto add :
         {add_platform_entries, add_device_entries, add_device_info_entries, add_context_entries,
          add_building_entries, add_queue_entries, add_event_entries, add_memory_entries,
          add_image_entries, add_transfer_entries, add_mapping_entries, add_sampler_entries,
          add_program_entries, add_kernel_entries, add_launch_entries, add_svm_entries,
          add_pipe_entries, add_absent_entries}) {
      add(table);
    }
    return table;
  }();
  return kTable;
}

}  // namespace clscope::runtime
