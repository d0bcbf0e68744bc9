// The exception with which an API call fails: the specification's error code, and the reason in
// words.
#pragma once

#include <fmt/core.h>

#include <stdexcept>
#include <string>
#include <string_view>

#include "runtime/opencl/cl.h"

namespace clscope::runtime::opencl {

class ApiError : public std::runtime_error {
 public:
  ApiError(cl_int code, const std::string& reason) : std::runtime_error(reason), code_(code) {}
  cl_int code() const { return code_; }

 private:
  cl_int code_;
};

[[noreturn]] void throw_api_error(cl_int code, fmt::string_view reason, fmt::format_args values);

// Fails the call.
template <class... Values>
[[noreturn]] void reject(cl_int code, fmt::format_string<Values...> reason, Values&&... values) {
  throw_api_error(code, reason, fmt::make_format_args(values...));
}

// Fails the call unless the condition holds. The reason is formatted only then.
template <class... Values>
void require(bool holds, cl_int code, fmt::format_string<Values...> reason, Values&&... values) {
  if (!holds) throw_api_error(code, reason, fmt::make_format_args(values...));
}

// Such as "CL_INVALID_VALUE".
std::string_view name_of_code(cl_int code);

}  // namespace clscope::runtime::opencl
