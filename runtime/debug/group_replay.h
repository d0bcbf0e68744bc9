// One work-group of the debugger's build, run a block of one wave at a time. It remembers the order
// of its steps and undoes its writes, so it can go back to any earlier moment by running again.
#pragma once

#include <list>

#include "runtime/debug/expression/term.h"
#include "runtime/debug/source_program.h"
#include "sim/exec/launch/execution_state.h"
#include "sim/exec/memory/access_log.h"
#include "sim/exec/memory/undo_log.h"

namespace clscope::runtime::debug {

using sim::Mask;

inline bool has_lane(Mask lanes, unsigned lane) { return (lanes >> lane & 1) != 0; }

class GroupReplay final : public Memory {
 public:
  // `undo` is the launch's own. At most `resident_groups` run together, if groups wait for each
  // other.
  GroupReplay(sim::Execution::State& state, sim::UndoLog& undo, const SourceKernel& source,
              std::uint64_t resident_groups);

  // Brings each wave to its first statement. The memory as it is now becomes the group's start.
  void start(std::uint64_t group);
  // For a group that has finished: keeps its writes, if it ran without the help of others.
  void keep();
  // Undoes the writes of the group.
  void abandon();
  // The memory has been put back to the launch's start. Runs the kept groups below `end` again.
  void rerun_groups_before(std::uint64_t end);

  std::uint64_t number() const { return number_; }
  unsigned wave_count() const { return waves_.size(); }
  const sim::Wave& wave(unsigned index) const { return waves_[index]; }
  bool is_ready(unsigned index) const { return waves_[index].status == sim::Wave::Status::ready; }
  bool is_finished() const { return group_.is_finished(); }
  // Another wave that can run, taking them in turn; `index` if there is none.
  unsigned next_ready(unsigned index) const;
  Lane lane(unsigned wave, unsigned index) const { return {this, id_, wave, index}; }

  // Those that run the wave's next block, or wait at its barrier.
  Mask active_lanes(unsigned index) const;
  // The statement that a ready wave starts next; null if it is in the middle of one.
  const Statement* statement_ahead(unsigned index) const;
  // Where a lane is. An inactive one is where it will go on.
  const Statement& statement_of(unsigned index, unsigned lane) const;
  // The one that the last step was in.
  const Statement& last_statement() const { return source_.holding(last_block_); }
  std::uint64_t steps(unsigned index) const { return progress_[index].steps; }
  std::uint64_t barriers_passed(unsigned index) const;
  // How often the wave has run a statement.
  std::uint32_t visits(unsigned index, const Statement& statement) const {
    return progress_[index].visits[source_.index_of(statement)];
  }
  // The same, but without the visit that it is in the middle of.
  std::uint32_t visit_under_way(unsigned index, const Statement& statement) const;

  // Gives whether the wave may be spinning until another changes memory.
  bool step(unsigned index);
  // Costs time, and lets writers() answer.
  void log_accesses(bool is_wanted);
  // The lanes whose last step wrote to any of these bytes.
  Mask writers(const Address& at, std::uint64_t bytes) const;

  // The number of steps since start().
  std::uint64_t time() const { return time_; }
  // Runs the group again up to an earlier time, and forgets what came after. The visitors are given
  // the wave of each step. Kernel errors are dropped.
  using Visitor = std::function<void(unsigned wave)>;
  void rewind(std::uint64_t time, const Visitor& before = nullptr, const Visitor& after = nullptr);

  std::uint64_t read(const Lane& lane, const Address& at, unsigned bytes) const override;
  // The same for private memory, with nothing for a value that is uninitialised.
  std::optional<std::uint64_t> private_value(const Lane& lane, std::uint64_t offset,
                                             unsigned bytes) const;
  std::string label_of(const Address& at) const override;
  // The object that holds an address; otherwise kNone.
  std::uint32_t object_at(const Address& at) const;

 private:
  struct Progress {
    std::uint64_t steps = 0;
    std::uint64_t barriers = 0;  // That it has come to.
    std::vector<std::uint32_t> visits;
  };
  // Some steps in a row of one wave.
  struct Turn {
    unsigned wave = 0;
    std::uint64_t steps = 0;
  };

  program::BlockId next_block(const sim::Wave& wave) const;
  void begin();
  void run_others();

  const sim::Execution::State& state_;
  sim::LaunchState& launch_;
  sim::UndoLog& undo_;
  const SourceKernel& source_;
  std::uint64_t resident_groups_;
  std::vector<bool> polls_;  // By block: whether it has an access that may be waiting for a change.
  std::vector<sim::BlockTally> tallies_;
  sim::Group::Layout layout_;
  sim::Group group_;
  std::span<sim::Wave> waves_;
  sim::AccessLog log_;
  bool logs_ = false;

  std::uint64_t number_ = 0;
  sim::Group::Id id_{};
  sim::AlignedBytes gds_at_start_;
  std::vector<Progress> progress_;
  std::vector<Turn> history_;
  std::uint64_t time_ = 0;
  std::uint64_t polls_made_ = 0;
  program::BlockId last_block_ = 0;

  std::vector<bool> is_kept_;  // By group, as far as any is.
  std::list<sim::Group> others_;
  std::uint64_t next_other_ = 0;
};

}  // namespace clscope::runtime::debug
