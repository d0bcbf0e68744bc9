#include "runtime/engine/memory/residency.h"

#include <bit>

namespace clscope::runtime {

void Residency::written_on(unsigned device) {
  has_contents_ = true;
  holders_ = bit(device);
}

Residency::Migrations Residency::bring_to(unsigned device) {
  Migrations migrations;
  if (!has_contents_ || is_on(device)) return migrations;
  if (const std::optional<unsigned> source = holder())
    migrations.push_back({*source, sim::TransferKind::to_host});
  migrations.push_back({device, sim::TransferKind::to_device});
  holders_ |= bit(device);
  return migrations;
}

std::optional<unsigned> Residency::holder(std::optional<unsigned> except) const {
  const std::uint64_t others = holders_ & ~(except ? bit(*except) : 0);
  if (others == 0) return std::nullopt;
  return std::countr_zero(others);
}

}  // namespace clscope::runtime
