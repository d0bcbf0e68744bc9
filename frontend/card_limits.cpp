#include "frontend/card_limits.h"

#include <fmt/core.h>

#include <algorithm>

namespace clscope::frontend {

using program::BuildError;

void check_local_memory(const program::Kernel& kernel, std::uint64_t bytes,
                        const program::Target& target) {
  if (bytes <= target.max_local_bytes) return;
  throw BuildError(
      fmt::format(
          "kernel '{}' needs {} bytes of local memory, and this card gives a work-group at most {}",
          kernel.name, bytes, target.max_local_bytes),
      declaration_of(kernel).stack);
}

void check_stores(const program::Kernel& kernel, const program::Target& target) {
  for (const program::Access& access : kernel.code.accesses) {
    const bool is_narrow = access.kind == program::AccessKind::store && access.element_bytes < 4;
    if (is_narrow && !target.has_byte_stores && access.space != program::Space::private_) {
      throw BuildError(
          fmt::format(
              "a store of {} bits: this card writes memory only in whole 32-bit words, and lacks "
              "cl_khr_byte_addressable_store; the HD 5000 series and later have it",
              access.element_bytes * 8),
          kernel.code.sites.position_of(access.site).stack);
    }
  }
}

void check_gds(const program::Kernel& kernel, const program::Target& target) {
  constexpr std::ptrdiff_t kMostCounters = 8;
  const auto counters = std::ranges::count(kernel.parameters, program::ParameterKind::counter,
                                           &program::Parameter::kind);
  if (counters > kMostCounters)
    throw BuildError(fmt::format("a kernel has at most {} counters", kMostCounters),
                     declaration_of(kernel).stack);
  const std::uint64_t bytes = kernel.gds_bytes + 4 * counters;
  if (bytes > target.gds_bytes) {
    throw BuildError(fmt::format("kernel '{}' needs {} bytes of the GDS, and this card has {}",
                                 kernel.name, bytes, target.gds_bytes),
                     declaration_of(kernel).stack);
  }
}

}  // namespace clscope::frontend
