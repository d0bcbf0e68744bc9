#include "runtime/opencl/entry.h"

#include <array>
#include <cstdio>
#include <new>

#include "runtime/engine/error.h"
#include "runtime/opencl/driver.h"
#include "runtime/opencl/platform/platform.h"

namespace clscope::runtime::opencl {
namespace {

// Of fixed size, so that a reason can be kept when memory has run out.
thread_local std::array<char, 1024> latest_reason{};
thread_local bool is_silent = false;

// The first few errors that a limit of the simulated card may have caused are explained even
// without --explain, since the program may never have met that limit on a real card.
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
  if (should_explain(code) && platform().host.has_standard_error()) {
    const std::string_view name = name_of_code(code);
    std::fprintf(stderr, "clscope: %s: %.*s: %s\n", call, static_cast<int>(name.size()),
                 name.data(), reason);  // NOLINT(bugprone-suspicious-stringview-data-usage)
  }
  return code;
}

cl_int code_for(Failure failure) {
  switch (failure) {
    case Failure::out_of_resources: return CL_OUT_OF_RESOURCES;
    case Failure::allocation_failure: return CL_MEM_OBJECT_ALLOCATION_FAILURE;
    case Failure::out_of_host_memory: return CL_OUT_OF_HOST_MEMORY;
    case Failure::invalid_global_size: return CL_INVALID_GLOBAL_WORK_SIZE;
    case Failure::invalid_global_offset: return CL_INVALID_GLOBAL_OFFSET;
    case Failure::invalid_group_size: return CL_INVALID_WORK_GROUP_SIZE;
    case Failure::invalid_group_side: return CL_INVALID_WORK_ITEM_SIZE;
    case Failure::invalid_arguments: return CL_INVALID_KERNEL_ARGS;
  }
  return CL_OUT_OF_RESOURCES;
}

}  // namespace

cl_int explain_exception(const char* call) noexcept {
  try {
    throw;
  } catch (const ApiError& error) {
    return explain(call, error.code(), error.what());
  } catch (const EngineError& error) {
    return explain(call, code_for(error.failure()), error.what());
  } catch (const std::bad_alloc& error) {
    return explain(call, CL_OUT_OF_HOST_MEMORY, reason_of(error));
  } catch (const std::exception& error) {
    return explain(call, CL_OUT_OF_RESOURCES, error.what());
  } catch (...) {
    return explain(call, CL_OUT_OF_RESOURCES, "an unknown exception");
  }
}

void suppress_error_reasons() { is_silent = true; }
std::string last_error_reason() { return latest_reason.data(); }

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

}  // namespace clscope::runtime::opencl
