// The last three parameters of every clGet*Info call.
#pragma once

#include <cstring>
#include <string>
#include <type_traits>
#include <vector>

#include "runtime/opencl/api_error.h"

namespace clscope::runtime {

struct Answer {
  std::size_t room;
  void* destination;
  std::size_t* size_out;

  void bytes(const void* source, std::size_t size) const {
    if (destination != nullptr) {
      require(room >= size, CL_INVALID_VALUE, "the answer takes {} bytes, but there is room for {}",
              size, room);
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

[[noreturn]] inline void refuse_query(cl_uint name) {
  refuse(CL_INVALID_VALUE, "{:#x} is not a query that this call answers", name);
}

}  // namespace clscope::runtime
