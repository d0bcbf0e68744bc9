// Which devices would hold an up-to-date copy of a block of video memory. The bytes themselves
// exist only once, so this decides nothing but which migrations are timed.
#pragma once

#include <boost/container/static_vector.hpp>
#include <cstdint>
#include <optional>

#include "sim/timing/machine.h"

namespace clscope::runtime {

// A copy of a whole block between the host and the device with this index.
struct Migration {
  unsigned device;
  sim::TransferKind direction;
};

// Devices are given by their index. A new block has no contents, and so is never migrated.
class Residency {
 public:
  using Migrations = boost::container::static_vector<Migration, 2>;

  // The block starts with contents that only the host has.
  void initialised_by_host() { has_contents_ = true; }
  // All other copies become stale.
  void written_on(unsigned device);
  // Gives the migrations after which `device` is up to date, in order, and takes them as done.
  // Contents travel from one device to another through the host.
  Migrations bring_to(unsigned device);

  bool is_on(unsigned device) const { return (holders_ & bit(device)) != 0; }
  // The first device that is up to date, not counting `except`.
  std::optional<unsigned> holder(std::optional<unsigned> except = std::nullopt) const;

 private:
  static std::uint64_t bit(unsigned device) { return std::uint64_t{1} << device; }

  bool has_contents_ = false;
  std::uint64_t holders_ = 0;  // A bit for each device. With none set, the host has the contents.
};

}  // namespace clscope::runtime
