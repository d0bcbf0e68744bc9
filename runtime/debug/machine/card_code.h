// The card's own build of a kernel, set beside the debugger's: which instructions belong to each
// line, and where each variable is said to be.
#pragma once

#include "runtime/debug/group_replay.h"

namespace clscope::runtime::debug {

// One of a variable's ranges, with the bytes of the debugger's private memory that it stands for.
struct Claim {
  bool is_at(std::uint32_t position) const {
    return range->from <= position && position <= range->to;
  }

  const program::HomeRange* range = nullptr;
  const program::ScopedVariable* variable = nullptr;
  ScopeId scope = 0;
  std::uint64_t offset = 0;
  const SourceType* type = nullptr;  // Of those bytes.
};

// On TeraScale it has four channels.
struct Register {
  std::string name;
  program::Location first;
  unsigned channels = 1;
};

class CardCode {
 public:
  CardCode(const sim::Launch& launch, SourceKernel& source);

  const program::Kernel& kernel() const { return state_.kernel; }
  const std::vector<const program::MachineInstruction*>& instructions() const {
    return instructions_;
  }
  // Whether an instruction is of one of the debugger's sites, or of a call there.
  bool belongs_to(std::uint32_t position, program::SiteId site) const;
  // The debugger's site for the instruction's own line, if it has that line.
  program::SiteId site_of(std::uint32_t position) const;

  const std::vector<Claim>& claims() const { return claims_; }  // By rising offset.
  const std::vector<const Claim*>& claims_at(std::uint32_t position) const;
  const program::Variable* variable_like(const std::string& name, std::uint32_t line) const;
  // The card's address for a byte of one of the debugger's objects in local memory or the GDS.
  std::optional<std::uint64_t> address_of(const program::MemoryObject& object,
                                          std::uint64_t offset) const;

  // Those that the kernel uses.
  std::vector<Register> registers() const;

 private:
  void add_claims(ScopeId scope, const program::ScopedVariable& variable);

  sim::LaunchState state_;
  SourceKernel& source_;
  std::vector<const program::MachineInstruction*> instructions_;
  std::vector<program::SiteId> source_sites_;  // By the card's site.
  std::vector<Claim> claims_;
  mutable std::map<std::uint32_t, std::vector<const Claim*>> by_position_;
};

}  // namespace clscope::runtime::debug
