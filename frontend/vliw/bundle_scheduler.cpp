#include "frontend/vliw/bundle_scheduler.h"

#include <algorithm>
#include <bit>
#include <map>
#include <queue>
#include <set>

#include "frontend/vliw/output_queues.h"
#include "program/build.h"

namespace clscope::frontend::vliw {
namespace {

using program::Clause;

// A bundle is closed once this many ready operations have failed to fit.
constexpr unsigned kMostCandidates = 24;
// The length of a fetch or a store on the critical path, in bundles.
constexpr unsigned kFetchHeight = 8;
// The priority of an operation that reads a queue, which must not be put off past its clause.
constexpr unsigned kUrgent = 1U << 30;
// An ALU clause can read only the constants that it has locked in the constant cache: a few windows
// (AMD's "kcache sets") of 32 constants each.
constexpr unsigned kWindowDwords = 32 * kChannels;

bool is_hard_to_place(SlotDemand slots) {
  switch (slots) {
    case SlotDemand::any:
    case SlotDemand::vector: return false;
    case SlotDemand::t:
    case SlotDemand::two:
    case SlotDemand::three:
    case SlotDemand::four: break;
  }
  return true;
}

// An operation in the block's dependence graph.
struct SchedulingUnit {
  struct Successor {
    std::uint32_t to;
    // The successor must be in a later bundle. Otherwise the two may share one, since all slots
    // read before any writes.
    bool delays;
  };
  SmallVector<Successor, 3> edges;
  // Its predecessors that are not yet scheduled.
  std::uint32_t waiting_for = 0;
  // The longest path from it to the end of the block.
  std::uint32_t height = 0;
  std::uint32_t earliest = 0;
  // The operations that read what it puts in a queue.
  std::uint32_t queue_readers = 0;
  bool reads_queue = false;
  bool done = false;
};

// What the scheduler keeps for each virtual register.
struct VregState {
  std::uint32_t writer = kNone;  // In the current block.
  // For a phi: the reads of its old value, which a write of it must not overtake.
  SmallVector<std::uint32_t, 2> readers;
  std::uint32_t reads_left = 0;
  // When and in which slot a bundle wrote it, so that the next bundle can read it from PV or PS.
  std::uint32_t written_time = kNone;
  std::int8_t written_slot = 0;
  bool is_live = false;
};

class BundleScheduler {
 public:
  BundleScheduler(VliwCode& code, const program::VliwRules& rules, std::uint32_t window)
      : code_(code), rules_(rules), window_(window), vregs_(code.vregs.size()) {
    for (const VliwBlock& block : code.blocks) {
      for (const Operation& operation : block.operations) {
        for (const Operand operand : operation.operands) {
          if (operand.is_vreg()) ++vregs_[operand.value].reads_left;
        }
      }
    }
    for (const IndexedArray& array : code.arrays) {
      for (unsigned c = 0; c < kChannels; ++c) live_[c] += (array.channels >> c & 1) * array.count;
    }
  }

  std::vector<ScheduledInstruction> run(const std::vector<Operation>& operations) {
    operations_ = &operations;
    build_graph();
    first_open_ = 0;
    in_alu_clause_ = false;
    for (std::uint32_t id = 0; id < operations.size(); ++id) {
      if (graph_[id].waiting_for == 0) beyond_window_.push(id);
    }
    for (advance(); first_open_ < operations.size(); advance()) {
      // A wave stalls until a whole fetch clause is done, so all the ALU work that is ready goes
      // first.
      if (!ready_alu_.empty()) {
        issue_bundle();
      } else if (!ready_stores_.empty()) {
        issue_clause(ready_stores_, Clause::control, 1);
      } else {
        issue_clause(ready_fetches_, Clause::fetch, rules_.fetch_clause_size);
      }
    }
    return std::exchange(issues_, {});
  }

 private:
  void link(std::uint32_t from, std::uint32_t to, bool delays) {
    if (from == kNone || from == to) return;
    graph_[from].edges.push_back({to, delays});
    ++graph_[to].waiting_for;
  }

  void link_values(std::uint32_t id, std::vector<VregId>& touched) {
    const Operation& operation = (*operations_)[id];
    const auto read = [&](VregId vreg) {
      VregState& tracked = vregs_[vreg];
      link(tracked.writer, id, true);
      if (code_.vregs[vreg].kind == VirtualRegister::Kind::phi) tracked.readers.push_back(id);
      if (code_.vregs[vreg].kind == VirtualRegister::Kind::queue) {
        graph_[id].reads_queue = true;
        ++graph_[tracked.writer].queue_readers;
      }
      touched.push_back(vreg);
    };
    for (const Operand operand : operation.operands) {
      if (operand.is_vreg()) read(operand.value);
    }
    std::ranges::for_each(operation.waits_for, read);
    for (const VregId vreg : operation.results) {
      for (const std::uint32_t reader : vregs_[vreg].readers) link(reader, id, false);
      vregs_[vreg].writer = id;
      touched.push_back(vreg);
    }
  }

  void build_graph() {
    struct ChainState {
      std::uint32_t writer = kNone;
      std::vector<std::uint32_t> readers;
    };
    const std::vector<Operation>& operations = *operations_;
    graph_.assign(operations.size(), {});
    std::map<std::uint32_t, ChainState> chains;
    std::vector<VregId> touched;
    for (std::uint32_t id = 0; id < operations.size(); ++id) {
      const Operation& operation = operations[id];
      link_values(id, touched);
      for (std::uint32_t other = 0; operation.ends_block && other < id; ++other) {
        if (graph_[other].edges.empty()) link(other, id, false);
      }
      if (operation.chain == 0) continue;
      ChainState& chain = chains[operation.chain];
      // Two writes to an array in registers may share a bundle.
      const bool both_fill_array = operation.writes_chain && operation.opcode == "MOV" &&
                                   chain.writer != kNone &&
                                   operations[chain.writer].opcode == "MOV";
      link(chain.writer, id, !both_fill_array);
      if (!operation.writes_chain) {
        chain.readers.push_back(id);
        continue;
      }
      for (const std::uint32_t reader : chain.readers) link(reader, id, false);
      chain = {id};
    }
    for (const VregId vreg : touched) {
      vregs_[vreg].writer = kNone;
      vregs_[vreg].readers.clear();
    }
    for (std::uint32_t id = operations.size(); id-- > 0;) {
      const unsigned own = operations[id].kind == Operation::Kind::alu ? 1 : kFetchHeight;
      for (const SchedulingUnit::Successor edge : graph_[id].edges) {
        graph_[id].height =
            std::max(graph_[id].height, graph_[edge.to].height + (edge.delays ? own : 0));
      }
    }
  }

  // Lower ranks go first: the greatest height, with a bonus for an operation that has few slots to
  // choose from, and then program order. The low 32 bits are the operation's index.
  std::uint64_t rank_of(std::uint32_t id) const {
    const SlotDemand slots = (*operations_)[id].slots;
    const unsigned priority = graph_[id].reads_queue
                                  ? kUrgent
                                  : graph_[id].height * 2 + (is_hard_to_place(slots) ? 3 : 0);
    return std::uint64_t{kUrgent - priority} << 32 | id;
  }

  void make_ready(std::uint32_t id) {
    if (graph_[id].earliest > time_) {
      delayed_.push_back(id);
    } else if (id >= first_open_ + window_ && !graph_[id].reads_queue) {
      beyond_window_.push(id);
    } else if ((*operations_)[id].kind == Operation::Kind::alu) {
      ready_alu_.insert(rank_of(id));
    } else {
      ((*operations_)[id].kind == Operation::Kind::fetch ? ready_fetches_ : ready_stores_)
          .insert(id);
    }
  }

  void advance() {
    ++time_;
    while (first_open_ < graph_.size() && graph_[first_open_].done) ++first_open_;
    for (const std::uint32_t id : std::exchange(delayed_, {})) make_ready(id);
    while (!beyond_window_.empty() && beyond_window_.top() < first_open_ + window_) {
      const std::uint32_t id = beyond_window_.top();
      beyond_window_.pop();
      make_ready(id);
    }
  }

  void retire(std::uint32_t id) {
    graph_[id].done = true;
    queued_ += graph_[id].queue_readers - (graph_[id].reads_queue ? 1 : 0);
    for (const SchedulingUnit::Successor edge : graph_[id].edges) {
      SchedulingUnit& next = graph_[edge.to];
      next.earliest = std::max(next.earliest, time_ + (edge.delays ? 1 : 0));
      if (--next.waiting_for == 0) make_ready(edge.to);
    }
  }

  // The fullest channel decides how many GPRs the kernel needs, so new values prefer the others.
  std::array<std::uint8_t, kChannels> emptiest_channels() const {
    std::array<std::uint8_t, kChannels> order = {0, 1, 2, 3};
    std::ranges::sort(order, {}, [&](unsigned c) { return std::pair{live_[c], c}; });
    return order;
  }

  void commit(const PlacedOperation& placed) {
    const Operation& operation = *placed.operation;
    for (const Operand operand : operation.operands) {
      if (!operand.is_vreg()) continue;
      VregState& tracked = vregs_[operand.value];
      if (--tracked.reads_left == 0 && std::exchange(tracked.is_live, false)) {
        --live_[std::countr_zero(code_.vregs[operand.value].channels)];
      }
    }
    for (unsigned i = 0; i < operation.results.size(); ++i) {
      VirtualRegister& vreg = code_.vregs[operation.results[i]];
      if (vreg.kind == VirtualRegister::Kind::queue || vreg.kind == VirtualRegister::Kind::element)
        continue;
      VregState& tracked = vregs_[operation.results[i]];
      const unsigned channel = placed.channel + i;
      vreg.channels = 1 << channel;
      if (tracked.reads_left > 0 && !std::exchange(tracked.is_live, true)) ++live_[channel];
      tracked.written_time = operation.kind == Operation::Kind::alu ? time_ : kNone;
      tracked.written_slot =
          std::has_single_bit(placed.slots) ? std::countr_zero(placed.slots) : channel;
    }
  }

  PlacedOperation candidate(const Operation& operation) const {
    PlacedOperation placed{&operation};
    for (const Operand operand : operation.operands) {
      const bool forwards = rules_.has_forwarding && in_alu_clause_ && operand.is_vreg() &&
                            vregs_[operand.value].written_time == time_ - 1;
      placed.forwarded_from.push_back(forwards ? vregs_[operand.value].written_slot
                                               : kNotForwarded);
    }
    return placed;
  }

  bool try_add(Bundle& bundle, std::uint32_t id, unsigned room) {
    const Operation& operation = (*operations_)[id];
    // What an operation puts in a queue must be taken out within its clause.
    if (graph_[id].queue_readers > 0 && room < 2 * widest_bundle() && in_alu_clause_) return false;
    if (!output_queues_.allow(operation)) return false;
    auto windows = constant_windows_;
    for (const Operand operand : operation.operands) {
      const std::uint32_t window = operand.value / kWindowDwords;
      if (operand.is_constant() && std::ranges::count(windows, window) == 0)
        windows.push_back(window);
    }
    if (windows.size() > rules_.constant_windows || !bundle.try_add(candidate(operation)))
      return false;
    constant_windows_ = windows;
    output_queues_.pop_for(operation);
    for (const VregId result : operation.results) {
      if (!operation.uses_lds()) break;
      code_.vregs[result].name =
          vregs_[result].reads_left > 0 ? output_queues_.push(result) : "____";
    }
    return true;
  }

  unsigned widest_bundle() const {
    return rules_.vector_slots + rules_.transcendental_slots + (rules_.literals + 1) / 2;
  }

  void issue_bundle() {
    if (clause_slots_ + widest_bundle() > rules_.alu_clause_slots && queued_ == 0)
      in_alu_clause_ = false;
    if (!in_alu_clause_) {
      clause_slots_ = 0;
      constant_windows_.clear();
    }
    const unsigned room =
        rules_.alu_clause_slots - std::min(clause_slots_, rules_.alu_clause_slots);
    Bundle bundle(code_, rules_, emptiest_channels());
    output_queues_.start_bundle();
    unsigned misfits = 0;
    for (auto next = ready_alu_.begin();
         next != ready_alu_.end() && !bundle.is_full() && misfits < kMostCandidates;) {
      const std::uint64_t rank = *next;
      const auto id = static_cast<std::uint32_t>(rank);
      if (try_add(bundle, id, room)) {
        ready_alu_.erase(next);
        const std::size_t before = ready_alu_.size();
        retire(id);
        next = ready_alu_.size() == before ? ready_alu_.upper_bound(rank) : ready_alu_.begin();
      } else {
        ++misfits;
        ++next;
      }
    }
    if (bundle.operations().empty()) {
      if (!in_alu_clause_) {
        const Operation& operation =
            (*operations_)[static_cast<std::uint32_t>(*ready_alu_.begin())];
        throw program::BuildError(
            std::string(operation.opcode) + " does not fit in a bundle of this card",
            operation.site);
      }
      in_alu_clause_ = false;
      return;
    }
    for (const PlacedOperation& placed : bundle.operations()) commit(placed);
    issues_.push_back({bundle.operations(), in_alu_clause_ ? Clause::none : Clause::alu});
    clause_slots_ += bundle.encoded_slots();
    in_alu_clause_ = true;
  }

  void issue_clause(std::set<std::uint32_t>& ready, Clause kind, unsigned most) {
    in_alu_clause_ = false;
    for (unsigned count = 0; count < most && !ready.empty(); ++count) {
      const std::uint32_t id = ready.extract(ready.begin()).value();
      const Operation& operation = (*operations_)[id];
      PlacedOperation placed = candidate(operation);
      for (const unsigned c : emptiest_channels()) {
        placed.channel = c;
        if (operation.results.empty() || (code_.vregs[operation.results[0]].channels >> c & 1) != 0)
          break;
      }
      commit(placed);
      retire(id);
      issues_.push_back({{placed}, count == 0 ? kind : Clause::none});
    }
  }

  VliwCode& code_;
  const program::VliwRules& rules_;
  std::uint32_t window_;
  std::vector<VregState> vregs_;
  // How many virtual registers are live in each channel.
  std::array<std::uint32_t, kChannels> live_{};
  std::uint32_t time_ = 0;

  const std::vector<Operation>* operations_ = nullptr;
  std::vector<SchedulingUnit> graph_;
  // The first operation that is not yet scheduled, where the window starts.
  std::uint32_t first_open_ = 0;
  std::set<std::uint64_t> ready_alu_;
  std::set<std::uint32_t> ready_fetches_;
  std::set<std::uint32_t> ready_stores_;
  std::vector<std::uint32_t> delayed_;
  std::priority_queue<std::uint32_t, std::vector<std::uint32_t>, std::greater<>> beyond_window_;
  std::vector<ScheduledInstruction> issues_;
  bool in_alu_clause_ = false;
  unsigned clause_slots_ = 0;
  // The reads of queues that are still to come. The clause cannot end before them.
  unsigned queued_ = 0;
  OutputQueues output_queues_;
  SmallVector<std::uint32_t, 4> constant_windows_;
};

}  // namespace

BundleSchedule schedule(VliwCode& code, const program::VliwRules& rules, std::uint32_t window) {
  BundleScheduler scheduler(code, rules, window);
  BundleSchedule result;
  for (const VliwBlock& block : code.blocks) result.push_back(scheduler.run(block.operations));
  return result;
}

}  // namespace clscope::frontend::vliw
