// The loads and stores of one fragment, with the checks that come before them.
//
// An address that is affine in the lane's number is checked at its two ends: once before the loop
// if that holds for the whole wave, and otherwise once for each chunk. Any other address is checked
// in each lane. Accesses that differ only by a constant share their check.
#pragma once

#include <map>

#include "frontend/host/lane_memory.h"

namespace clscope::frontend::host {

// The runs of lanes in which a load's or store's address is affine; 1 if it is not.
unsigned affine_span(const program::HostPlan& plan, const program::Instruction& access);

class Accesses {
 public:
  Accesses(Values& values, const program::HostFragment& fragment);

  void add(const program::Instruction& instruction);

 private:
  // The accesses that share a check. It covers the bytes from `low` up to `high`, from the address
  // without its constant.
  struct Family {
    std::int64_t low = INT64_MAX;
    std::int64_t high = INT64_MIN;
    // A lane's offset in its region, at `low`, is offset + (its index or its number) * stride.
    llvm::Value* offset = nullptr;  // Null until the check has been added.
    std::int64_t stride = 0;
    llvm::Value* indices = nullptr;
  };
  // What a check needs of its access and region, all from before the loop.
  struct Bounds {
    llvm::Value* base = nullptr;  // The offset in the region at `low`, for an index of 0.
    llvm::Value* size = nullptr;
    std::int64_t bytes = 0;
  };
  using Key = std::tuple<std::uint32_t, program::AccessKind, std::int64_t, bool, std::int64_t,
                         program::ValueId, program::ValueId, program::ValueId, unsigned>;

  Family& family_of(const program::Instruction& instruction);
  llvm::Value* region_field(const program::HostAccess& access, std::uint32_t offset);
  void check(const program::Instruction& instruction, Family& family);
  void check_ends(const program::Instruction& instruction, const Bounds& bounds, Family& family);
  void check_each(const program::Instruction& instruction, const Bounds& bounds, Family& family);
  void check_alignment(const program::Instruction& instruction, const Family& family);
  void move_uniform(const program::Instruction& instruction, llvm::Value* address);
  void move_private(const program::Instruction& instruction, const Family& family);

  Values& values_;
  std::map<Key, Family> families_;
};

}  // namespace clscope::frontend::host
