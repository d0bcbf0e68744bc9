// Computes a launch. Groups run either at full speed on all host threads, or a block at a time for
// a listener such as timing, which is told each block's lanes and addresses.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "sim/exec/faults/kernel_error.h"
#include "sim/exec/launch/launch.h"

namespace clscope::sim {

// What one access of the wave code touched. Global, constant and image addresses are device
// addresses; local ones are offsets in the group's local memory, and private ones in the
// work-item's own. A filtered image read gives the address of its first texel.
struct AccessRecord {
  std::uint32_t access = 0;
  std::uint32_t object = program::kNone;          // As resolved at run time, for the first lane.
  program::Space space = program::Space::global;  // Never generic.
  bool in_host_memory = false;
  bool is_filtered = false;
  std::uint16_t bytes = 0;  // Per lane; for an image, per texel.
  std::uint64_t lanes = 0;  // Active and in bounds.
  // Lane l touched base + addresses[l], or base + l * stride when `addresses` is null. Records of
  // one visit may share a list.
  std::uint64_t base = 0;
  std::int64_t stride = 0;
  const std::uint64_t* addresses = nullptr;
  // If not 0, the active lanes have the same `addresses` as in every record of the same Stepper
  // that has this number and these lanes.
  std::uint64_t list_number = 0;

  std::uint64_t address(unsigned lane) const {
    return base + (addresses != nullptr ? addresses[lane] : lane * stride);
  }
};

// One run of one block by one wave. It stays valid until the next step of any wave.
struct BlockVisit {
  program::BlockId block = 0;
  std::uint64_t lanes = 0;
  program::BlockId next = program::kNone;  // The block it runs next; kNone once it has finished.
  std::span<const AccessRecord> accesses;  // In the order of the wave code, so by rising `access`.
  std::span<const std::uint8_t> index_counts;  // What each `count_indices` found, in order.
};

// One work-group, stepped by its caller. A wave whose block ended in a barrier must not be stepped
// again until every other wave has also reached a barrier or finished.
class GroupRun {
 public:
  virtual ~GroupRun() = default;
  virtual unsigned wave_count() const = 0;
  virtual const BlockVisit& step(unsigned wave) = 0;
};

// The sum of RunOptions::block_costs over the blocks that a group's waves ran.
struct GroupCost {
  std::uint64_t group = 0;
  std::uint64_t cost = 0;
};

struct RunOptions {
  // Run groups one after another, if the kernel's results depend on their order.
  bool repeatable = false;
  // Groups to leave out, in rising order, because they were stepped.
  std::span<const std::uint64_t> skip;
  // How many groups the card holds at once. Groups that wait for each other get no more than this.
  std::uint64_t resident_groups = 64;
  // If there is a cost for each block, the result lists the groups that cost more than `costly`.
  std::span<const std::uint64_t> block_costs;
  std::uint64_t costly = 0;
};

// How often a block ran: in waves, and in their active lanes.
struct BlockCount {
  std::uint64_t waves = 0;
  std::uint64_t lanes = 0;
};

struct ExecutionResult {
  std::vector<KernelError> errors;
  std::string printed;                   // The output of printf.
  std::vector<BlockCount> blocks;        // Over all the groups that ran, either way.
  std::vector<GroupCost> costly_groups;  // In any order.
  bool completed = true;                 // False after a deadlock or a stop.
};

class Execution {
 public:
  // The launch must outlive this object, and match its kernel's parameters.
  explicit Execution(const Launch& launch);
  ~Execution();

  const program::Kernel& kernel() const;
  std::uint64_t group_count() const;  // Groups are numbered in row-major order.
  unsigned waves_per_group() const;
  unsigned waves_of(std::uint64_t group) const;  // Fewer, for a group at the edge of the range.
  std::uint64_t local_bytes_per_group() const;   // With __local arguments.

  void run(const RunOptions& options = {});
  // For one thread at a time; stepper.h serves several. The group must not outlive this object.
  std::unique_ptr<GroupRun> start_group(std::uint64_t group);
  // True once the launch cannot go on, after a deadlock or a stop. Stepping must then end.
  bool abandoned() const;

  ExecutionResult finish();

  struct State;

 private:
  friend class Stepper;

  std::unique_ptr<State> state_;
};

}  // namespace clscope::sim
