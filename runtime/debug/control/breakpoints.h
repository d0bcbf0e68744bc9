// The breakpoints as they apply to one launch: at which statements, and in which lanes.
#pragma once

#include "runtime/debug/scope_names.h"

namespace clscope::runtime::debug {

// False if the breakpoint cannot be in this launch, which is known without the debugger's build.
bool may_apply(const Breakpoint& breakpoint, const Subject& subject);

// Where a breakpoint lies. One on a line with no code goes to the function's next line that has
// some.
std::vector<const Statement*> statements_for(const Breakpoint& breakpoint,
                                             const SourceKernel& source);

class LaunchBreakpoints {
 public:
  struct Hit {
    std::uint32_t id = 0;
    Mask lanes = 0;
    std::string fault;  // Of its condition, if that is why it stops.
    bool is_at_entry = false;
  };

  LaunchBreakpoints(DebuggedLaunch& launch, std::span<const Breakpoint> breakpoints);

  // Those that have a place in this kernel.
  const std::vector<std::uint32_t>& placed() const { return placed_; }
  // The first group from `first` on in which one may be hit, as far as arguments and ids tell. It
  // looks at no more than a moment's worth, and then gives the next to look at with `is_sure`
  // false.
  struct Candidate {
    std::uint64_t group = 0;
    bool is_sure = true;
  };
  Candidate next_group(std::uint64_t first) const;
  // The wave is about to start the statement.
  std::optional<Hit> hit(const Statement& statement, unsigned wave) const;

 private:
  struct Armed {
    std::uint32_t id = 0;
    bool is_at_entry = false;
    std::optional<std::uint64_t> group;
    std::optional<Seat> seat;
    std::vector<Term>
        conditions;  // All must hold. Those that the kernel need not run for are first.
    std::string fault;
  };

  void arm(const Breakpoint& breakpoint);
  // False if they cannot all hold in this launch.
  bool add_conditions(const Node& condition, const ScopeNames& names, Armed& armed) const;
  bool may_stop_in(const Armed& armed, std::uint64_t group) const;

  DebuggedLaunch& launch_;
  std::vector<std::vector<Armed>> by_statement_;
  std::vector<const Armed*> all_;
  std::vector<std::uint32_t> placed_;
};

}  // namespace clscope::runtime::debug
