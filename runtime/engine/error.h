// The exception with which the engine rejects a request. The ICD turns its Failure into an error
// code.
#pragma once

#include <fmt/core.h>

#include <cstdint>
#include <stdexcept>
#include <string>

namespace clscope::runtime {

enum class Failure : std::uint8_t {
  out_of_resources,    // The launch needs more than the device, or the host, has.
  allocation_failure,  // There is no room for a memory object.
  out_of_host_memory,
  invalid_global_size,
  invalid_global_offset,
  invalid_group_size,
  invalid_group_side,  // One dimension of the work-group is too long.
  invalid_arguments,
};

class EngineError : public std::runtime_error {
 public:
  EngineError(Failure failure, const std::string& reason)
      : std::runtime_error(reason), failure_(failure) {}
  Failure failure() const { return failure_; }

 private:
  Failure failure_;
};

[[noreturn]] void throw_engine_error(Failure failure, fmt::string_view reason,
                                     fmt::format_args values);

// Throws unless the condition holds. The reason is formatted only then.
template <class... Values>
void ensure(bool holds, Failure failure, fmt::format_string<Values...> reason, Values&&... values) {
  if (!holds) throw_engine_error(failure, reason, fmt::make_format_args(values...));
}

// The exception's message, in words that suit a user also when memory has run out.
const char* reason_of(const std::exception& error);

}  // namespace clscope::runtime
