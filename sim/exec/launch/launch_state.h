// What all the waves of a launch share: its arguments, the memory it may reach, and its errors.
#pragma once

#include "sim/exec/faults/error_log.h"
#include "sim/exec/launch/launch.h"
#include "sim/exec/lower/decoded_kernel.h"
#include "sim/exec/memory/aligned_bytes.h"
#include "sim/exec/memory/images.h"

namespace clscope::sim {

class LaunchState {
 public:
  explicit LaunchState(const Launch& launch);
  LaunchState(const LaunchState&) = delete;
  LaunchState& operator=(const LaunchState&) = delete;
  ~LaunchState() = default;

  // The global region that holds an address; an empty one when none does.
  const Region& region_holding(std::uint64_t address) const;
  // The global region that ends or starts nearest to an address that none holds, if one is near.
  const Region* region_near(std::uint64_t address) const;
  // What messages call a region: its variable's name, or nothing.
  std::string name_of(const Region& region) const;
  WorkItem work_item(const Wave& wave, unsigned lane) const;
  // Writes the values that hold for the whole launch to the start of a register file.
  void write_fixed_registers(const DecodedKernel& code, std::byte* registers) const;
  // Whether one of the kernel's objects can write to memory that another holds too.
  bool has_overlapping_objects() const;
  // Copies each atomic counter (counter32_t) from the GDS back to its buffer.
  void store_counters();
  const AlignedBytes& argument_block() const { return argument_block_; }
  bool is_stopped() const {
    return launch.stop != nullptr && launch.stop->load(std::memory_order_relaxed);
  }

  const Launch& launch;
  const program::Program& program;
  const program::Kernel& kernel;
  std::shared_ptr<const DecodedKernel> decoded;
  std::array<std::uint32_t, 3> groups{};  // How many, in each dimension.
  std::uint32_t group_items = 0;
  std::uint64_t local_bytes = 0;
  bool shares_memory_with_host = false;

  std::vector<Region> regions;    // Numbered as decoded_kernel.h says.
  std::vector<ImageView> images;  // By parameter.
  AlignedBytes printf_buffer;
  AlignedBytes gds;
  ErrorLog errors;

 private:
  template <class T>
  void put(std::uint32_t offset, T value);
  std::uint32_t counter_offset(std::size_t counter) const {
    return (kernel.gds_bytes + 3) / 4 * 4 + 4 * counter;
  }
  Region bind(std::uint32_t parameter);
  void write_hidden_arguments();
  Region region_of(const program::MemoryObject& object, const std::vector<Region>& parameters);
  void list_global_regions();

  AlignedBytes argument_block_;
  std::vector<Region> counters_;        // The buffers of atomic counters, which run in the GDS.
  std::vector<Region> global_regions_;  // By rising start.
};

}  // namespace clscope::sim
