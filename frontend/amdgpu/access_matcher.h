// Finds which bytes of which accesses of the wave code each machine instruction moves.
//
// A memory operand names at most one IR access, but the back end splits, narrows and merges them.
// So the operand is laid over the addresses: it takes the bytes of its own access that it spans,
// and then those of the neighbours in the same block that no other instruction has taken.
#pragma once

#include <map>
#include <optional>

#include "frontend/wave/translate.h"

namespace llvm {
class MachineMemOperand;
class Value;
}  // namespace llvm

namespace clscope::frontend {

class AccessMatcher {
 public:
  // Some bytes that one memory operand moves, and the parts of accesses that they are.
  struct Span {
    std::uint32_t anchor = program::kNone;  // An access at or near its start.
    std::int64_t offset = 0;                // From the anchor's address.
    std::uint32_t bytes = 0;
    std::uint32_t repeated_bytes = 0;  // The last piece of a copy may overlap the one before.
    Tag tag = kNoTag;                  // Of the anchor.
    bool is_guess = false;  // The anchor is only one of the accesses that have its pointer.
    std::vector<program::AccessPart> parts;
  };

  AccessMatcher(const program::WaveCode& code, const Translation& translation);

  // Its anchor is kNone if the operand belongs to no access. `location` is the tag of its
  // instruction, and `block` is where that stands. The operand may be null.
  Span span_of(const llvm::MachineMemOperand* operand, Tag location, program::BlockId block,
               bool is_load) const;
  // Call the first for all spans before the second for any.
  void take_own_bytes(Span& span);
  void take_other_bytes(Span& span);
  // The back end turns a choice among loads into one load from a chosen address, which names none
  // of them. After the two above, this gives it the last such load of its block that is left.
  std::optional<Span> take_chosen_load(const llvm::MachineMemOperand& operand,
                                       program::BlockId block);

  bool is_below(const Span& a, const Span& b) const {
    return addresses_[a.anchor].constant + a.offset < addresses_[b.anchor].constant + b.offset;
  }
  program::BlockId block_of(std::uint32_t access) const { return blocks_[access]; }

 private:
  // An address as a constant plus other terms. Equal terms have the same hash.
  struct Address {
    std::uint64_t terms = 0;
    std::int64_t constant = 0;
  };
  // Accesses that one instruction might perform together.
  using Neighbourhood = std::tuple<program::BlockId, program::Space, bool, std::uint64_t>;

  static std::vector<Address> addresses_of(const program::WaveCode& code);
  Neighbourhood neighbourhood_of(std::uint32_t access) const;
  std::uint32_t first_access_of(Tag tag, bool is_load) const;
  Tag nearest_user_of(const llvm::Value& pointer, Tag expected, program::BlockId block,
                      bool is_load) const;
  unsigned own_bytes_of(const Span& span) const;
  void take(Span& span, std::uint32_t access);
  std::int64_t start_of(const program::AccessPart& part) const {
    return addresses_[part.access].constant + part.offset;
  }

  const program::WaveCode& code_;
  const Translation& translation_;
  std::vector<program::BlockId> blocks_;  // These three are by access.
  std::vector<Address> addresses_;
  std::vector<std::vector<bool>> is_taken_;
  std::map<Neighbourhood, std::vector<std::uint32_t>> neighbours_;
};

}  // namespace clscope::frontend
