// The bytes are not what support/encoding.h wrote.
#pragma once

#include <stdexcept>

namespace clscope::support {

class DecodeError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace clscope::support
