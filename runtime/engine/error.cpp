#include "runtime/engine/error.h"

#include <new>

namespace clscope::runtime {

void throw_engine_error(Failure failure, fmt::string_view reason, fmt::format_args values) {
  throw EngineError(failure, fmt::vformat(reason, values));
}

const char* reason_of(const std::exception& error) {
  const bool no_memory = dynamic_cast<const std::bad_alloc*>(&error) != nullptr;
  return no_memory ? "the host has run out of memory" : error.what();
}

}  // namespace clscope::runtime
