#include "sim/advice/reliefs.h"

#include <unordered_map>

#include "sim/timing/cu/lane_addresses.h"

namespace clscope::sim::advice {
namespace {

using timing::LaneAddresses;
using timing::Wave;
using Route = timing::Relief::Route;

// Device addresses that no buffer has.
constexpr std::uint64_t kSpareAddresses = 1ULL << 52;

template <class Function>
OwnedRelief relief_of(Function function) {
  class Wrapper final : public timing::Relief {
   public:
    explicit Wrapper(Function wrapped) : function_(std::move(wrapped)) {}
    Route redirect(const Wave& wave, LaneAddresses& addresses) override {
      return function_(wave, addresses);
    }

   private:
    Function function_;
  };
  return std::make_unique<Wrapper>(std::move(function));
}

void make_dense(AccessRecord& access, std::uint64_t base) {
  access.base = base;
  access.stride = access.bytes;
  access.addresses = nullptr;
}

// Gives each access the next free bytes of its buffer. One that begins at the same address as an
// earlier one gets that one's bytes, so that what was found in a cache still is.
class Layout {
 public:
  explicit Layout(std::uint32_t wave_size) : wave_size_(wave_size) {}

  void place(const Wave& wave, AccessRecord& access) {
    const std::uint64_t bytes = std::uint64_t{wave_size_} * access.bytes;
    const auto [known, is_new] = offsets_.try_emplace(timing::first_address(access), used_);
    if (is_new) used_ += bytes;
    const timing::AddressRange range =
        wave.launch->range_of(access.object)
            .value_or(timing::AddressRange{timing::first_address(access) >> 32 << 32, 1ULL << 32});
    make_dense(access, range.first + known->second % std::max(range.bytes / bytes * bytes, bytes));
  }

 private:
  std::uint32_t wave_size_;
  std::unordered_map<std::uint64_t, std::uint64_t> offsets_;
  std::uint64_t used_ = 0;
};

// Is true for one call in so many.
class OneIn {
 public:
  explicit OneIn(double calls) : calls_(calls) {}
  bool operator()() {
    if (--until_next_ >= 0) return false;
    until_next_ += calls_;
    return true;
  }

 private:
  double calls_;
  double until_next_ = 0;
};

// Leaves the first of the lanes that have one address.
void drop_repeated_lanes(AccessRecord& access) {
  for (std::uint64_t left = access.lanes; left != 0; left = (left & (left - 1)) & access.lanes) {
    const std::uint64_t address = access.address(std::countr_zero(left));
    for (std::uint64_t later = left & (left - 1); later != 0; later &= later - 1) {
      const unsigned lane = std::countr_zero(later);
      if (access.address(lane) == address) access.lanes &= ~(1ULL << lane);
    }
  }
}

}  // namespace

OwnedRelief without_bank_conflicts() {
  return relief_of([](const Wave&, LaneAddresses& addresses) {
    make_dense(addresses.record, 0);
    return Route::memory;
  });
}

OwnedRelief coalesced(const arch::Device& device) {
  return relief_of(
      [layout = Layout(device.wave_size)](const Wave& wave, LaneAddresses& addresses) mutable {
        layout.place(wave, addresses.record);
        return Route::memory;
      });
}

OwnedRelief widened(const arch::Device& device, unsigned times) {
  return relief_of([times, is_made = OneIn(times), layout = Layout(device.wave_size)](
                       const Wave& wave, LaneAddresses& addresses) mutable {
    if (!is_made()) return Route::nowhere;
    addresses.record.bytes *= times;
    layout.place(wave, addresses.record);
    return Route::memory;
  });
}

OwnedRelief with_uniform_address() {
  return relief_of([](const Wave&, LaneAddresses&) { return Route::scalar_cache; });
}

// A row, here, is the bytes that go once round the channels. Each is padded by one channel's part,
// and so is each row of rows, and so on, so that no power of two is left as a bad stride.
OwnedRelief with_padded_rows(const arch::Device& device) {
  const std::uint64_t channels = std::max(device.memory_channels(), 2U);
  const std::uint64_t part = device.memory.interleave_bytes;
  return relief_of([=, lanes = device.wave_size](const Wave&, LaneAddresses& addresses) {
    addresses.transform(lanes, [&](std::uint64_t address) {
      std::uint64_t padding = 0;
      for (std::uint64_t rows = address / part / channels; rows != 0; rows /= channels)
        padding += rows;
      return address + padding * part;
    });
    return Route::memory;
  });
}

OwnedRelief tiled(const arch::Device& device, double reuse) {
  return relief_of([fills = OneIn(reuse), layout = Layout(device.wave_size)](
                       const Wave& wave, LaneAddresses& addresses) mutable {
    if (fills()) {
      layout.place(wave, addresses.record);
      return Route::lds_and_memory;
    }
    make_dense(addresses.record, 0);
    return Route::lds;
  });
}

OwnedRelief blocked(const arch::Device& device, double reuse, timing::AddressRange block) {
  return relief_of([is_first = OneIn(reuse), block, lanes = device.wave_size](
                       const Wave&, LaneAddresses& addresses) mutable {
    if (!is_first()) {
      addresses.transform(lanes, [&](std::uint64_t address) {
        return block.first + (address - block.first) % block.bytes;
      });
    }
    return Route::memory;
  });
}

OwnedRelief combined_in_lds(double reuse) {
  return relief_of([goes_on = OneIn(reuse)](const Wave&, LaneAddresses& addresses) mutable {
    if (!goes_on()) return Route::lds;
    drop_repeated_lanes(addresses.record);
    return Route::lds_and_memory;
  });
}

OwnedRelief filtered() {
  return relief_of([](const Wave&, LaneAddresses& addresses) {
    addresses.record.is_filtered = true;
    return Route::memory;
  });
}

OwnedRelief with_data_for_repeats() {
  return relief_of([](const Wave& wave, LaneAddresses& addresses) {
    AccessRecord& access = addresses.record;
    const bool is_shared =
        access.space == program::Space::global || access.space == program::Space::image;
    if (is_shared && !access.in_host_memory)
      access.base += wave.group->number / wave.launch->execution.group_count() * kSpareAddresses;
    return Route::memory;
  });
}

}  // namespace clscope::sim::advice
