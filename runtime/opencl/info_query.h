// Answers a clGet*Info call through its last three parameters: the capacity of the host's buffer,
// the buffer, and a place for the answer's size. Either pointer may be null.
#pragma once

#include <cstring>
#include <string>
#include <type_traits>
#include <vector>

#include "runtime/opencl/api_error.h"

namespace clscope::runtime::opencl {

struct Answer {
  std::size_t capacity;
  void* destination;
  std::size_t* size_out;

  void bytes(const void* source, std::size_t size) const {
    if (destination != nullptr) {
      require(capacity >= size, CL_INVALID_VALUE,
              "the answer takes {} bytes, but there is room for {}", size, capacity);
      if (size > 0) std::memcpy(destination, source, size);
    }
    if (size_out != nullptr) *size_out = size;
  }

  // The type must be named, because the specification fixes it for each query.
  template <class T>
  void as(const std::type_identity_t<T>& value) const {
    bytes(&value, sizeof(T));  // NOLINT(bugprone-sizeof-expression): handles are pointers.
  }

  template <class T>
  void list(const std::vector<T>& values) const {
    bytes(values.data(), values.size() * sizeof(T));  // NOLINT(bugprone-sizeof-expression)
  }

  void text(const std::string& value) const { bytes(value.c_str(), value.size() + 1); }
};

[[noreturn]] inline void reject_query(cl_uint name) {
  reject(CL_INVALID_VALUE, "{:#x} is not a query that this call answers", name);
}

}  // namespace clscope::runtime::opencl
