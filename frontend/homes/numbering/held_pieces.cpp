#include "frontend/homes/numbering/held_pieces.h"

#include <algorithm>
#include <map>

#include "frontend/homes/numbering/claims.h"
#include "frontend/homes/numbering/loop_classes.h"
#include "frontend/homes/numbering/routes.h"

namespace clscope::frontend::homes {
namespace {

using program::Op;

// Limits that keep a huge kernel's build in proportion. A word's samples take 256 bytes.
constexpr std::size_t kMostWords = 1'000'000;
constexpr std::size_t kMostWork = 4'000'000;
constexpr unsigned kPatientRounds = 16;
constexpr unsigned kMostRounds = 48;

class Search {
 public:
  Search(program::Kernel& kernel, const program::WaveCode& unpruned, const CellCode& code,
         const Liveness& liveness)
      : kernel_(kernel),
        code_(code),
        liveness_(liveness),
        wave_(kernel, unpruned, pool_),
        routes_(code.flow(), wave_, pool_),
        machine_(kernel, code, wave_, pool_) {
    for (BlockId block = 0; block < unpruned.blocks.size(); ++block) {
      if (wave_.shape(block).latch != kNone) add_loop(block);
    }
  }

  std::optional<std::vector<program::HeldPiece>> run() {
    for (unsigned round = 0;; ++round) {
      compute_wave_code();
      if (round == kMostRounds || !compute_machine_code()) return std::nullopt;
      bool has_changed = false;
      for (auto& [header, loop] : loops_) has_changed = loop.widen() || has_changed;
      if (has_changed) continue;
      for (auto& [header, loop] : loops_)
        has_changed = loop.split(round >= kPatientRounds) || has_changed;
      if (!has_changed) break;
    }
    Claims claims(kernel_, code_, wave_, pool_);
    for (std::uint32_t block = 0; block < visits_.size(); ++block) {
      Visits& visits = visits_[block];
      if (visits.cells.empty()) continue;
      claims.add_block(block, std::move(visits.cells), liveness_.at_end[block], visits.context,
                       routes_.repeats[block], machine_);
    }
    return claims.take();
  }

 private:
  struct Arrival {
    CellWords cells;
    Word mask = kZeroWord;
  };
  // What all routes through a flow block agree on, at its start.
  struct Visits {
    CellWords cells;
    Context context;
  };

  void add_loop(BlockId header) {
    LoopClasses& loop = loops_.try_emplace(header, pool_, header).first->second;
    for (const program::Phi& phi : wave_.code().blocks[header].phis) {
      const bool is_wide = wave_.code().values[phi.result].width == program::Width::b64;
      loop.phis.push_back({.varies = true, .bits = phi.bits > 1 ? phi.bits : 32U});
      loop.phis.push_back({.varies = is_wide});
    }
    if (routes_.start_of[header] == kNone) return;
    loop.cells.resize(code_.cell_count());
    kernel_.machine.blocks[header].trip_start =
        code_.flow().blocks[routes_.start_of[header]].first_position;
  }

  void compute_wave_code() {
    const auto members_of = [&](BlockId header, const program::Phi& phi) {
      return &loops_.at(header).phis[2 * (&phi - wave_.code().blocks[header].phis.data())];
    };
    wave_.compute([&](BlockId header, const program::Phi& phi, Words first) {
      LoopClasses& loop = loops_.at(header);
      LoopMember* members = members_of(header, phi);
      return Words{loop.start_trip(members[0], first.low), loop.start_trip(members[1], first.high)};
    });
    for (const auto& [header, loop] : loops_) {
      for (const program::Phi& phi : wave_.code().blocks[header].phis) {
        const Words next = wave_[wave_.next_of(header, phi)];
        members_of(header, phi)[0].next = next.low;
        members_of(header, phi)[1].next = next.high;
      }
    }
    machine_.note_wave_words();
    work_ += wave_.code().values.size();
  }

  // False if it is too much work.
  bool compute_machine_code() {
    visits_.assign(code_.flow().blocks.size(), {});
    std::vector<std::vector<Arrival>> arrivals(routes_.start_of.size());
    std::map<BlockId, std::vector<Arrival>> returns;
    arrivals[0].push_back({machine_.at_start()});
    for (BlockId block = 0; block < arrivals.size(); ++block) {
      const std::uint32_t start = routes_.start_of[block];
      if (start == kNone || arrivals[block].empty()) continue;
      CellWords cells = join(std::move(arrivals[block]), start);
      if (const auto loop = loops_.find(block); loop != loops_.end()) {
        for (Cell cell = 0; cell < cells.size(); ++cell)
          cells[cell] = loop->second.start_trip(loop->second.cells[cell], cells[cell]);
      }
      visit(start, block, cells);
      for (const Route& route : routes_.leaving[block]) {
        CellWords reached = follow(route, start, cells);
        if (route.to == kNone) continue;
        (route.closes_loop() ? returns[route.to] : arrivals[route.to])
            .push_back({std::move(reached), route.mask});
      }
      if (work_ > kMostWork || pool_.size() > kMostWords) return false;
    }
    for (auto& [header, returning] : returns) {
      const CellWords next = join(std::move(returning), routes_.start_of[header]);
      for (Cell cell = 0; cell < next.size(); ++cell)
        loops_.at(header).cells[cell].next = next[cell];
    }
    return true;
  }

  // The samples that no route brings, since the back end removed theirs, go with the first.
  CellWords join(std::vector<Arrival> arrivals, std::uint32_t start) {
    std::vector<Share> shares(arrivals.size(), {.mask = pool_.constant(~0U)});
    for (std::size_t index = 1; index < arrivals.size(); ++index) {
      shares[index].mask = arrivals[index].mask;
      shares[0].mask = pool_.apply(Op::bit_xor, shares[0].mask, arrivals[index].mask);
    }
    CellWords cells(code_.cell_count(), pool_.undefined());
    for (Cell cell = 0; cell < cells.size(); ++cell) {
      if (!liveness_.at_start[start].contains(cell)) continue;
      for (std::size_t index = 0; index < arrivals.size(); ++index)
        shares[index].word = arrivals[index].cells[cell];
      cells[cell] = pool_.mix(shares);
    }
    return cells;
  }

  void meet(CellWords& known, const CellWords& other, std::uint32_t block) {
    if (known.empty()) known = other;
    for (Cell cell = 0; cell < known.size(); ++cell) {
      if (known[cell] == other[cell]) continue;
      known[cell] = liveness_.at_start[block].contains(cell)
                        ? machine_.unknown(hash_of(known[cell], other[cell]), block)
                        : pool_.undefined();
    }
  }

  void visit(std::uint32_t block, BlockId from, CellWords& cells) {
    Visits& visits = visits_[block];
    meet(visits.cells, cells, block);
    visits.context = {std::min(visits.context.first, from), std::max(visits.context.last, from)};
    for (const Step& step : code_.steps(block)) machine_.run(step, cells);
    work_ += code_.steps(block).size() + 10;
  }

  CellWords follow(const Route& route, std::uint32_t start, const CellWords& at_end_of_start) {
    if (route.is_lost) {
      CellWords unknown(at_end_of_start.size());
      for (Cell cell = 0; cell < unknown.size(); ++cell)
        unknown[cell] = machine_.unknown(hash_of(route.from, route.to), cell);
      for (const std::uint32_t block : route.blocks) {
        CellWords cells = unknown;
        visit(block, route.from, cells);
      }
      return unknown;
    }
    std::map<std::uint32_t, CellWords> waiting;
    for (const std::uint32_t block : route.blocks) waiting[block];
    const std::uint32_t goal = route.to != kNone ? routes_.start_of[route.to] : kNone;
    CellWords reached;
    const auto pass_on = [&](std::uint32_t block, const CellWords& cells) {
      for (const std::uint32_t next : code_.flow().blocks[block].successors) {
        if (next == goal) meet(reached, cells, next);
        if (const auto found = waiting.find(next); found != waiting.end())
          meet(found->second, cells, next);
      }
    };
    pass_on(start, at_end_of_start);
    for (const std::uint32_t block : route.blocks) {
      CellWords cells = std::move(waiting.extract(block).mapped());
      visit(block, route.from, cells);
      pass_on(block, cells);
    }
    return reached;
  }

  program::Kernel& kernel_;
  const CellCode& code_;
  const Liveness& liveness_;
  SamplePool pool_;
  WaveSamples wave_;
  Routes routes_;
  MachineSamples machine_;
  std::map<BlockId, LoopClasses> loops_;  // By their first blocks.
  std::vector<Visits> visits_;            // By flow block.
  std::size_t work_ = 0;
};

void note_step(const CellCode& code, const Step& step, Holdings& holdings) {
  if (step.indexes_registers) holdings.indexing_tags.insert(step.tag);
  const bool is_store = step.kind == Step::Kind::spill;
  if (!is_store && step.kind != Step::Kind::reload) return;
  for (const Cell slot : is_store ? step.results : step.sources)
    holdings.spill_moves.push_back({step.instruction->position, code.location_of(slot), is_store});
}

}  // namespace

void Holdings::make_room(std::uint32_t position) {
  for (program::HeldPiece& held : pieces) {
    held.from += held.from > position ? 1 : 0;
    held.to += held.to >= position ? 1 : 0;
  }
  for (SpillMove& move : spill_moves) move.position += move.position >= position ? 1 : 0;
}

Holdings find_holdings(program::Kernel& kernel, const program::WaveCode& unpruned,
                       const MachineFlow& flow) {
  const CellCode code(kernel.machine, unpruned, flow);
  const Liveness liveness(code);
  count_live_registers(code, liveness, kernel.machine);
  std::optional<std::vector<program::HeldPiece>> pieces =
      Search(kernel, unpruned, code, liveness).run();
  Holdings holdings{.is_complete = pieces.has_value()};
  if (pieces) holdings.pieces = std::move(*pieces);
  for (std::uint32_t block = 0; block < flow.blocks.size(); ++block) {
    for (const Step& step : code.steps(block)) note_step(code, step, holdings);
  }
  return holdings;
}

Holdings holdings_of(const program::MachineCode& machine, std::vector<program::HeldPiece> pieces) {
  Holdings holdings{std::move(pieces)};
  for (const program::MachineInstruction* each : program::by_position(machine)) {
    if (each == nullptr || each->memory.source != program::AddressSource::spill) continue;
    for (std::uint32_t byte = 0; byte < each->memory.bytes; byte += 4) {
      holdings.spill_moves.push_back({each->position,
                                      {program::Storage::scratch, each->memory.offset + byte},
                                      each->memory.kind == program::AccessKind::store});
    }
  }
  return holdings;
}

}  // namespace clscope::frontend::homes
