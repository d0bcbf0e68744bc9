// The exception with which the engine rejects a request. The ICD turns its cause into an error
// code.
#pragma once

#include <fmt/core.h>

#include <cstdint>
#include <stdexcept>
#include <string>

namespace clscope::runtime {

enum class Cause : std::uint8_t {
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
  EngineError(Cause cause, const std::string& reason) : std::runtime_error(reason), cause_(cause) {}
  Cause cause() const { return cause_; }

 private:
  Cause cause_;
};

[[noreturn]] void throw_engine_error(Cause cause, fmt::string_view reason, fmt::format_args values);

// Throws unless the condition holds. The reason is formatted only then.
template <class... Values>
void ensure(bool holds, Cause cause, fmt::format_string<Values...> reason, Values&&... values) {
  if (!holds) throw_engine_error(cause, reason, fmt::make_format_args(values...));
}

// The exception's message, in words that suit a user also when memory has run out.
const char* reason_of(const std::exception& error);

}  // namespace clscope::runtime
