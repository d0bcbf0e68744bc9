#include "frontend/vliw/scheduler.h"

#include <algorithm>
#include <bit>
#include <map>
#include <queue>
#include <set>

#include "program/build.h"

namespace clscope::frontend::vliw {
namespace {

using program::Clause;

constexpr unsigned kMostCandidates = 24;  // That are tried in vain for one bundle.
constexpr unsigned kFetchHeight = 8;
constexpr unsigned kUrgent = 1U << 30;
constexpr unsigned kWindowDwords = 32 * kChannels;

struct Vertex {
  struct Edge {
    std::uint32_t to;
    bool delays;  // Otherwise both may share a bundle, whose slots read the old values.
  };
  Few<Edge, 3> edges;
  std::uint32_t waiting_for = 0;
  std::uint32_t height = 0;
  std::uint32_t earliest = 0;
  std::uint32_t queue_readers = 0;
  bool reads_queue = false;
  bool done = false;
};

// What the scheduler keeps for each temp, across blocks.
struct Tracked {
  std::uint32_t writer = kNone;   // In the current block.
  Few<std::uint32_t, 2> readers;  // Of a phi, since that write.
  std::uint32_t reads_left = 0;
  std::uint32_t written_time = kNone;
  std::int8_t written_slot = 0;
  bool is_live = false;
};

class Scheduler {
 public:
  Scheduler(Code& code, const program::VliwRules& rules, std::uint32_t window)
      : code_(code), rules_(rules), window_(window), temps_(code.temps.size()) {
    for (const Block& block : code.blocks) {
      for (const Node& node : block.nodes) {
        for (const Operand operand : node.operands) {
          if (operand.is_temp()) ++temps_[operand.value].reads_left;
        }
      }
    }
    for (const IndexedArray& array : code.arrays) {
      for (unsigned c = 0; c < kChannels; ++c) live_[c] += (array.channels >> c & 1) * array.count;
    }
  }

  std::vector<Issue> run(const std::vector<Node>& nodes) {
    nodes_ = &nodes;
    build_graph();
    first_open_ = 0;
    in_alu_clause_ = false;
    for (std::uint32_t id = 0; id < nodes.size(); ++id) {
      if (graph_[id].waiting_for == 0) beyond_window_.push(id);
    }
    for (advance(); first_open_ < nodes.size(); advance()) {
      // A wave waits for a whole fetch clause, so the ALU work that can go first does.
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

  void link_values(std::uint32_t id, std::vector<TempId>& touched) {
    const Node& node = (*nodes_)[id];
    const auto read = [&](TempId temp) {
      Tracked& tracked = temps_[temp];
      link(tracked.writer, id, true);
      if (code_.temps[temp].kind == Temp::Kind::phi) tracked.readers.push_back(id);
      if (code_.temps[temp].kind == Temp::Kind::queue) {
        graph_[id].reads_queue = true;
        ++graph_[tracked.writer].queue_readers;
      }
      touched.push_back(temp);
    };
    for (const Operand operand : node.operands) {
      if (operand.is_temp()) read(operand.value);
    }
    std::ranges::for_each(node.waits_for, read);
    for (const TempId temp : node.results) {
      for (const std::uint32_t reader : temps_[temp].readers) link(reader, id, false);
      temps_[temp].writer = id;
      touched.push_back(temp);
    }
  }

  void build_graph() {
    struct Sequence {
      std::uint32_t writer = kNone;
      std::vector<std::uint32_t> readers;
    };
    const std::vector<Node>& nodes = *nodes_;
    graph_.assign(nodes.size(), {});
    std::map<std::uint32_t, Sequence> sequences;
    std::vector<TempId> touched;
    for (std::uint32_t id = 0; id < nodes.size(); ++id) {
      const Node& node = nodes[id];
      link_values(id, touched);
      for (std::uint32_t other = 0; node.ends_block && other < id; ++other) {
        if (graph_[other].edges.empty()) link(other, id, false);
      }
      if (node.order == 0) continue;
      Sequence& sequence = sequences[node.order];
      const bool both_fill_array = node.order_writes && node.opcode == "MOV" &&
                                   sequence.writer != kNone &&
                                   nodes[sequence.writer].opcode == "MOV";
      link(sequence.writer, id, !both_fill_array);
      if (!node.order_writes) {
        sequence.readers.push_back(id);
        continue;
      }
      for (const std::uint32_t reader : sequence.readers) link(reader, id, false);
      sequence = {id};
    }
    for (const TempId temp : touched) {
      temps_[temp].writer = kNone;
      temps_[temp].readers.clear();
    }
    for (std::uint32_t id = nodes.size(); id-- > 0;) {
      const unsigned own = nodes[id].kind == Node::Kind::alu ? 1 : kFetchHeight;
      for (const Vertex::Edge edge : graph_[id].edges) {
        graph_[id].height =
            std::max(graph_[id].height, graph_[edge.to].height + (edge.delays ? own : 0));
      }
    }
  }

  // Lower ranks go first. Operations with fewer slots to choose from win ties.
  std::uint64_t rank_of(std::uint32_t id) const {
    const Slots slots = (*nodes_)[id].slots;
    const unsigned priority =
        graph_[id].reads_queue ? kUrgent : graph_[id].height * 2 + (slots >= Slots::t ? 3 : 0);
    return std::uint64_t{kUrgent - priority} << 32 | id;
  }

  void make_ready(std::uint32_t id) {
    if (graph_[id].earliest > time_) {
      delayed_.push_back(id);
    } else if (id >= first_open_ + window_ && !graph_[id].reads_queue) {
      beyond_window_.push(id);
    } else if ((*nodes_)[id].kind == Node::Kind::alu) {
      ready_alu_.insert(rank_of(id));
    } else {
      ((*nodes_)[id].kind == Node::Kind::fetch ? ready_fetches_ : ready_stores_).insert(id);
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
    for (const Vertex::Edge edge : graph_[id].edges) {
      Vertex& next = graph_[edge.to];
      next.earliest = std::max(next.earliest, time_ + (edge.delays ? 1 : 0));
      if (--next.waiting_for == 0) make_ready(edge.to);
    }
  }

  std::array<std::uint8_t, kChannels> emptiest_channels() const {
    std::array<std::uint8_t, kChannels> order = {0, 1, 2, 3};
    std::ranges::sort(order, {}, [&](unsigned c) { return std::pair{live_[c], c}; });
    return order;
  }

  void commit(const Placed& placed) {
    const Node& node = *placed.node;
    for (const Operand operand : node.operands) {
      if (!operand.is_temp()) continue;
      Tracked& tracked = temps_[operand.value];
      if (--tracked.reads_left == 0 && std::exchange(tracked.is_live, false)) {
        --live_[std::countr_zero(code_.temps[operand.value].channels)];
      }
    }
    for (unsigned i = 0; i < node.results.size(); ++i) {
      Temp& temp = code_.temps[node.results[i]];
      if (temp.kind == Temp::Kind::queue || temp.kind == Temp::Kind::element) continue;
      Tracked& tracked = temps_[node.results[i]];
      const unsigned channel = placed.channel + i;
      temp.channels = 1 << channel;
      if (tracked.reads_left > 0 && !std::exchange(tracked.is_live, true)) ++live_[channel];
      tracked.written_time = node.kind == Node::Kind::alu ? time_ : kNone;
      tracked.written_slot =
          std::has_single_bit(placed.slots) ? std::countr_zero(placed.slots) : channel;
    }
  }

  Placed candidate(const Node& node) const {
    Placed placed{&node};
    for (const Operand operand : node.operands) {
      const bool forwards = rules_.has_forwarding && in_alu_clause_ && operand.is_temp() &&
                            temps_[operand.value].written_time == time_ - 1;
      placed.forwarded_from.push_back(forwards ? temps_[operand.value].written_slot
                                               : kNotForwarded);
    }
    return placed;
  }

  bool try_add(Bundle& bundle, std::uint32_t id, unsigned room) {
    const Node& node = (*nodes_)[id];
    // What an operation puts in a queue must be taken out within its clause.
    if (graph_[id].queue_readers > 0 && room < 2 * widest_bundle() && in_alu_clause_) return false;
    auto windows = constant_windows_;
    for (const Operand operand : node.operands) {
      const std::uint32_t window = operand.value / kWindowDwords;
      if (operand.is_constant() && std::ranges::count(windows, window) == 0)
        windows.push_back(window);
    }
    if (windows.size() > rules_.constant_windows || !bundle.try_add(candidate(node))) return false;
    constant_windows_ = windows;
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
    unsigned refused = 0;
    for (auto next = ready_alu_.begin();
         next != ready_alu_.end() && !bundle.is_full() && refused < kMostCandidates;) {
      const std::uint64_t rank = *next;
      const auto id = static_cast<std::uint32_t>(rank);
      if (try_add(bundle, id, room)) {
        ready_alu_.erase(next);
        const std::size_t before = ready_alu_.size();
        retire(id);
        next = ready_alu_.size() == before ? ready_alu_.upper_bound(rank) : ready_alu_.begin();
      } else {
        ++refused;
        ++next;
      }
    }
    if (bundle.operations().empty()) {
      if (!in_alu_clause_) {
        const Node& node = (*nodes_)[static_cast<std::uint32_t>(*ready_alu_.begin())];
        throw program::BuildError(
            std::string(node.opcode) + " does not fit in a bundle of this card", node.line);
      }
      in_alu_clause_ = false;
      return;
    }
    for (const Placed& placed : bundle.operations()) commit(placed);
    issues_.push_back({bundle.operations(), in_alu_clause_ ? Clause::none : Clause::alu});
    clause_slots_ += bundle.encoded_slots();
    in_alu_clause_ = true;
  }

  void issue_clause(std::set<std::uint32_t>& ready, Clause kind, unsigned most) {
    in_alu_clause_ = false;
    for (unsigned count = 0; count < most && !ready.empty(); ++count) {
      const std::uint32_t id = ready.extract(ready.begin()).value();
      const Node& node = (*nodes_)[id];
      Placed placed = candidate(node);
      for (const unsigned c : emptiest_channels()) {
        placed.channel = c;
        if (node.results.empty() || (code_.temps[node.results[0]].channels >> c & 1) != 0) break;
      }
      commit(placed);
      retire(id);
      issues_.push_back({{placed}, count == 0 ? kind : Clause::none});
    }
  }

  Code& code_;
  const program::VliwRules& rules_;
  std::uint32_t window_;
  std::vector<Tracked> temps_;
  std::array<std::uint32_t, kChannels> live_{};
  std::uint32_t time_ = 0;

  const std::vector<Node>* nodes_ = nullptr;
  std::vector<Vertex> graph_;
  std::uint32_t first_open_ = 0;
  std::set<std::uint64_t> ready_alu_;
  std::set<std::uint32_t> ready_fetches_;
  std::set<std::uint32_t> ready_stores_;
  std::vector<std::uint32_t> delayed_;
  std::priority_queue<std::uint32_t, std::vector<std::uint32_t>, std::greater<>> beyond_window_;
  std::vector<Issue> issues_;
  bool in_alu_clause_ = false;
  unsigned clause_slots_ = 0;
  unsigned queued_ = 0;
  Few<std::uint32_t, 4> constant_windows_;
};

}  // namespace

Schedule schedule(Code& code, const program::VliwRules& rules, std::uint32_t window) {
  Scheduler scheduler(code, rules, window);
  Schedule result;
  for (const Block& block : code.blocks) result.push_back(scheduler.run(block.nodes));
  return result;
}

}  // namespace clscope::frontend::vliw
