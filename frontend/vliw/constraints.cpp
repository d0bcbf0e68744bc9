#include "frontend/vliw/constraints.h"

#include <algorithm>
#include <bit>
#include <numeric>
#include <span>

#include "frontend/vliw/accesses.h"

namespace clscope::frontend::vliw {
namespace {

constexpr std::uint8_t kXOrZ = 0b0101;
constexpr std::uint8_t kYOrW = 0b1010;

Node spill_node(TempId temp, const Spill& spill, bool stores, std::uint32_t line) {
  Node node{.kind = stores ? Node::Kind::store : Node::Kind::fetch,
            .order_writes = stores,
            .order = kFirstSpillOrder + spill.offset / 4,
            .line = line,
            .opcode = stores ? "WRITE_SCRATCH" : "READ_SCRATCH",
            .memory = {.source = program::AddressSource::spill,
                       .kind = stores ? program::AccessKind::store : program::AccessKind::load,
                       .returns_value = !stores,
                       .path = program::MemoryPath::uncached,
                       .bytes = 4,
                       .offset = spill.offset},
            .address_offset = spill.offset};
  if (stores) {
    node.operands = {Operand::temp(temp)};
  } else {
    node.results = {temp};
  }
  return node;
}

// The two halves of a pair move together, so narrowing one narrows the other.
bool narrow(Code& code, TempId id, std::uint8_t channels) {
  Temp& temp = code.temps[id];
  if ((temp.channels & channels) == 0) return false;
  temp.channels &= channels;
  if (temp.partner != kNone) {
    code.temps[temp.partner].channels = (temp.channels & kXOrZ) << 1 | (temp.channels & kYOrW) >> 1;
  }
  return true;
}

class Constrainer {
 public:
  explicit Constrainer(Code& code) : code_(code) {}

  void run() {
    for (const Block& block : code_.blocks) {
      for (const Node& node : block.nodes) constrain_results(node);
    }
    for (Block& block : code_.blocks) {
      for (Node& node : block.nodes) {
        constrain_operands(node);
        nodes_.push_back(std::move(node));
      }
      block.nodes = std::exchange(nodes_, {});
    }
  }

 private:
  void constrain_results(const Node& node) {
    const auto& results = node.results;
    if (results.size() < 2 || node.uses_lds()) return;
    for (unsigned i = 0; i < results.size(); ++i) {
      Temp& temp = code_.temps[results[i]];
      temp.channels = results.size() > 2 ? 1 << i : i == 0 ? kXOrZ : kYOrW;
      if (results.size() == 2) temp.partner = results[1 - i];
      if (node.kind == Node::Kind::fetch) temp.group = results[0];
    }
  }

  void copy(Operand& operand, std::uint8_t channels, std::uint32_t line) {
    const TempId fresh = code_.add_temp({.channels = channels});
    nodes_.push_back(move_node(fresh, operand, line));
    operand = Operand::temp(fresh);
  }

  void gather(std::span<Operand> operands, std::uint32_t line) {
    if (operands.empty()) return;
    const auto group_of = [&](Operand operand) {
      return operand.is_temp() ? code_.temps[operand.value].group : kNone;
    };
    const TempId shared = group_of(operands[0]);
    bool in_place = operands[0].is_temp() && (shared != kNone || operands.size() == 1);
    for (unsigned i = 0; in_place && i < operands.size(); ++i) {
      in_place = group_of(operands[i]) == shared && narrow(code_, operands[i].value, 1 << i);
    }
    if (in_place) return;
    for (unsigned i = 0; i < operands.size(); ++i) {
      Operand& operand = operands[i];
      if (!operand.is_temp() || group_of(operand) != kNone ||
          code_.temps[operand.value].kind == Temp::Kind::input ||
          !narrow(code_, operand.value, 1 << i)) {
        copy(operand, 1 << i, line);
      }
      if (operands.size() > 1) code_.temps[operand.value].group = operands[0].value;
    }
  }

  void constrain_operands(Node& node) {
    const std::span<Operand> operands(node.operands.data(), node.operands.size());
    if (node.grouped_from != 0xff) {
      gather(operands.first(node.grouped_from), node.line);
      gather(operands.subspan(node.grouped_from), node.line);
    }
    for (unsigned i = 0; node.is_fp64 && i < operands.size(); ++i) {
      const std::uint8_t channels = i % 2 == 0 ? kXOrZ : kYOrW;
      if (operands[i].is_temp() && !narrow(code_, operands[i].value, channels)) {
        copy(operands[i], channels, node.line);
      }
    }
  }

  Code& code_;
  std::vector<Node> nodes_;
};

template <class AnyNode, class Function>
void for_each_read(AnyNode& node, Function visit) {
  for (auto& operand : node.operands) {
    if (operand.is_temp()) visit(operand.value);
  }
  for (auto& id : node.waits_for) visit(id);
}

bool merge(Code& code, TempId value, TempId phi, unsigned turn) {
  const Temp& from = code.temps[value];
  Temp& to = code.temps[phi];
  std::uint8_t channels = from.channels & to.channels;
  if (channels == 0 || (from.group != kNone && to.group != kNone)) return false;
  if (from.partner != kNone) {
    // Other writers of the phi know nothing of the pair, so its place is settled now.
    channels = turn % 2 == 0 ? channels & -channels : std::bit_floor(channels);
  }
  narrow(code, value, channels);
  to.channels = channels;
  if (from.group != kNone) to.group = from.group;
  return true;
}

}  // namespace

void insert_spills(Code& code, std::map<TempId, Spill>& spills) {
  constexpr std::size_t kReloadLasts = 6;  // Nodes.
  for (auto& [id, spill] : spills) spill = {spill.offset};
  for (Block& block : code.blocks) {
    std::vector<Node> nodes;
    std::map<TempId, std::pair<TempId, std::size_t>> loaded;
    const auto piece_of = [&](TempId id, Spill& spill, std::uint32_t line) {
      spill.pieces.push_back(code.add_temp());
      if (line != 0 && std::ranges::count(spill.lines, line) == 0) spill.lines.push_back(line);
      loaded[id] = {spill.pieces.back(), nodes.size()};
      return spill.pieces.back();
    };
    for (Node& node : block.nodes) {
      for_each_read(node, [&](TempId& id) {
        const auto spill = spills.find(id);
        if (spill == spills.end()) return;
        if (!loaded.contains(id) || nodes.size() - loaded[id].second > kReloadLasts) {
          nodes.push_back(
              spill_node(piece_of(id, spill->second, node.line), spill->second, false, node.line));
        }
        id = loaded[id].first;
      });
      Few<Node, 1> stores;
      for (TempId& id : node.results) {
        const auto spill = spills.find(id);
        if (spill == spills.end()) continue;
        id = piece_of(id, spill->second, node.line);
        stores.push_back(spill_node(id, spill->second, true, node.line));
        node.is_phi_copy = false;
      }
      nodes.push_back(std::move(node));
      std::ranges::move(stores, std::back_inserter(nodes));
    }
    block.nodes = std::move(nodes);
  }
}

void constrain_channels(Code& code) { Constrainer(code).run(); }

std::vector<TempId> coalesce_phis(Code& code) {
  struct Seen {
    program::BlockId written_in = kNone;
    std::uint32_t written_at = 0;
    program::BlockId read_in = kNone;  // Last.
    std::uint32_t read_at = 0;
    bool escapes = false;
  };
  std::vector<Seen> seen(code.temps.size());
  for (program::BlockId id = 0; id < code.blocks.size(); ++id) {
    const std::vector<Node>& nodes = code.blocks[id].nodes;
    for (std::uint32_t at = 0; at < nodes.size(); ++at) {
      for_each_read(nodes[at],
                    [&](TempId temp) { seen[temp].escapes |= seen[temp].written_in != id; });
      for (const TempId temp : nodes[at].results) {
        seen[temp].written_in = id;
        seen[temp].written_at = at;
      }
    }
  }
  std::vector<TempId> names(code.temps.size());
  std::iota(names.begin(), names.end(), 0);
  unsigned merged = 0;
  for (program::BlockId id = 0; id < code.blocks.size(); ++id) {
    std::vector<Node>& nodes = code.blocks[id].nodes;
    for (std::uint32_t at = 0; at < nodes.size(); ++at) {
      for_each_read(nodes[at], [&](TempId temp) {
        seen[temp].read_in = id;
        seen[temp].read_at = at;
      });
    }
    for (Node& copy : nodes) {
      if (!copy.is_phi_copy || !copy.operands[0].is_temp() || copy.operands[0].is_modified())
        continue;
      const TempId value = copy.operands[0].value;
      const TempId phi = copy.results[0];
      if (code.temps[value].kind != Temp::Kind::plain || names[value] != value ||
          seen[value].written_in != id)
        continue;
      // A queue must be emptied at once, so that move cannot wait for the phi's last reader.
      bool reads_queue = false;
      for_each_read(nodes[seen[value].written_at], [&](TempId temp) {
        reads_queue |= code.temps[temp].kind == Temp::Kind::queue;
      });
      const bool old_value_is_needed =
          seen[phi].read_in == id && seen[phi].read_at > seen[value].written_at;
      const bool closes_loop = code.temps[phi].phi_block <= id;
      if (reads_queue || old_value_is_needed || (seen[value].escapes && !closes_loop)) continue;
      if (!merge(code, value, phi, merged++ / 2)) continue;
      names[value] = phi;
      copy.opcode = {};
    }
    std::erase_if(nodes, [](const Node& node) { return node.opcode.empty(); });
  }
  for (Block& block : code.blocks) {
    for (Node& node : block.nodes) {
      for_each_read(node, [&](TempId& temp) { temp = names[temp]; });
      for (TempId& temp : node.results) temp = names[temp];
    }
  }
  return names;
}

}  // namespace clscope::frontend::vliw
