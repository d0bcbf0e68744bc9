#include "sim/exec/interpreter/handlers.h"

#include <cstdlib>
#include <string_view>

namespace clscope::sim {

namespace portable {
extern const Handlers kHandlers;
}
namespace avx2 {
extern const Handlers kHandlers;
}
namespace avx512 {
extern const Handlers kHandlers;
}

const Handlers& host_handlers() {
#ifdef __x86_64__
  const char* setting = std::getenv("CLSCOPE_SIMD");
  const std::string_view widest = setting != nullptr ? setting : "";
  if (widest == "portable") return portable::kHandlers;
  if (widest != "avx2" && __builtin_cpu_supports("x86-64-v4")) return avx512::kHandlers;
  if (__builtin_cpu_supports("x86-64-v3")) return avx2::kHandlers;
#endif
  return portable::kHandlers;
}

}  // namespace clscope::sim
