#include "frontend/homes/numbering/cells.h"

#include <algorithm>
#include <unordered_set>

namespace clscope::frontend::homes {
namespace {

namespace isa = arch::isa;
namespace special = program::scalar_register;
using program::RegisterFile;
using program::RegisterPart;
using program::Storage;
using Kind = Step::Kind;

void add_uses(const program::RegisterRange& range, std::vector<CellUse>& uses) {
  if (range.file != RegisterFile::special) {
    const Cell first = range.first + (range.file == RegisterFile::scalar ? kFirstScalar : 0);
    for (Cell cell = first; cell < first + range.count; ++cell) uses.push_back({cell, range.part});
    return;
  }
  constexpr std::array kNumbers = {special::kVcc, special::kExec, special::kScc, special::kM0};
  const Cell first = kFirstScalar + kNumbers.at(range.first);
  if (range.part != RegisterPart::high) uses.push_back({first});
  if (range.part != RegisterPart::low && range.first < 2) uses.push_back({first + 1});
}

std::vector<Cell> cells_of(const std::vector<CellUse>& uses) {
  std::vector<Cell> cells(uses.size());
  std::ranges::transform(uses, cells.begin(), &CellUse::cell);
  return cells;
}

bool is_comparison(std::string_view mnemonic) {
  const std::string_view name = mnemonic.substr(mnemonic.starts_with("v_dual") ? 7 : 2);
  // A search for the first bit tests for zero.
  const bool searches =
      std::ranges::any_of(std::array{"ffb", "ff1", "flbit", "clz", "ctz"},
                          [&](const char* stem) { return name.starts_with(stem); });
  return searches || (name.starts_with("cmp") && name.find("class") == std::string_view::npos) ||
         name.find("min") != std::string_view::npos || name.find("max") != std::string_view::npos ||
         name.starts_with("med3");
}

void find_partial_results(std::vector<Step>& steps) {
  std::map<Cell, Step*> writers;
  for (Step& step : steps) {
    for (const CellUse& read : step.reads) {
      const auto writer = writers.find(read.cell);
      if (step.kind == Kind::compute && writer != writers.end() && writer->second->tag == step.tag)
        writer->second->partial_results.push_back(read.cell);
    }
    for (const Cell cell : step.results) writers[cell] = &step;
  }
}

}  // namespace

CellCode::CellCode(const program::MachineCode& machine, const program::WaveCode& wave,
                   const MachineFlow& flow)
    : flow_(flow), chip_{machine.generation, machine.wave_size} {
  std::unordered_set<program::ValueId> across_lanes;
  for (const program::Block& block : wave.blocks) {
    for (const program::Instruction& each : block.instructions) {
      if (program::crosses_lanes(each.op)) across_lanes.insert(each.result);
    }
  }
  const auto crosses_lanes = [&](std::uint32_t tag) {
    const auto values = flow.values_by_tag.find(tag);
    return values != flow.values_by_tag.end() &&
           std::ranges::any_of(values->second, [&](program::ValueId value) {
             return across_lanes.contains(value);
           });
  };
  const std::vector<const program::MachineInstruction*> listing = program::by_position(machine);
  for (const FlowBlock& block : flow.blocks) {
    std::vector<Step>& steps = steps_.emplace_back();
    steps.reserve(block.steps.size());
    for (const FlowStep& source : block.steps) {
      if (source.position != program::kNone) {
        steps.push_back(read_step(source, *listing.at(source.position), crosses_lanes(source.tag)));
      } else if (source.registers) {
        Step& step = steps.emplace_back(Step{Kind::undefine});
        add_uses(*source.registers, step.kills);
        if (source.registers->part == RegisterPart::whole) step.results = cells_of(step.kills);
      }
    }
    find_partial_results(steps);
  }
}

program::Location CellCode::location_of(Cell cell) const {
  if (cell >= kFirstSpillCell) return spill_cells_[cell - kFirstSpillCell];
  if (cell >= kFirstScalar) return {Storage::scalar, cell - kFirstScalar};
  return {Storage::vector, cell};
}

Cell CellCode::spill_cell(const program::Location& location) {
  const auto [found, added] = spill_cell_at_.try_emplace(location, cell_count());
  if (added) {
    spill_cells_.push_back(location);
    if (location.storage == Storage::vector_lane) lanes_[location.index].push_back(found->second);
  }
  return found->second;
}

bool CellCode::read_spill(const FlowStep& source, const isa::Assembly& assembly, Step& step) {
  std::vector<Cell> registers;
  std::vector<Cell> slots;
  const bool writes_lane = assembly.mnemonic == "v_writelane_b32";
  bool is_store = writes_lane;
  if (source.uses_spill_slot && step.memory) {
    is_store = step.memory->kind == program::AccessKind::store;
    registers = is_store ? step.memory->data : step.memory->results;
    if (step.memory->bytes < 4) return false;
    for (std::uint32_t word = 0; word < registers.size(); ++word)
      slots.push_back(spill_cell({Storage::scratch, step.instruction->memory.offset + 4 * word}));
  } else if (writes_lane || assembly.mnemonic == "v_readlane_b32") {
    const isa::Operand& scalar = assembly.operands.at(writes_lane ? 1 : 0);
    const isa::Operand& lane = assembly.operands.at(2);
    if (scalar.kind != isa::Operand::Kind::scalar || lane.kind != isa::Operand::Kind::integer)
      return false;
    registers = {kFirstScalar + scalar.first};
    slots = {spill_cell({Storage::vector_lane, assembly.operands.at(writes_lane ? 0 : 1).first,
                         static_cast<std::uint8_t>(lane.integer)})};
  } else {
    return false;
  }
  step.kind = is_store ? Kind::spill : Kind::reload;
  step.sources = is_store ? registers : slots;
  step.results = is_store ? slots : registers;
  for (const Cell slot : slots) (is_store ? step.kills : step.reads).push_back({slot});
  return true;
}

Step CellCode::read_step(const FlowStep& source, const program::MachineInstruction& instruction,
                         bool crosses_lanes) {
  Step step{.instruction = &instruction, .tag = source.tag};
  for (const program::RegisterRange& range : instruction.reads) add_uses(range, step.reads);
  for (const program::RegisterRange& range : instruction.writes) add_uses(range, step.kills);
  step.results = cells_of(step.kills);
  const std::vector<isa::Assembly> halves = isa::parse_assembly(instruction.text);
  const isa::Assembly& assembly = halves.front();

  if (source.registers) {
    // Any register of the array may be read, or written.
    step.indexes_registers = true;
    std::vector<CellUse> array;
    add_uses(*source.registers, array);
    step.reads.insert(step.reads.end(), array.begin(), array.end());
    if (instruction.opcode.find("RELD") != std::string::npos ||
        instruction.opcode.ends_with("write")) {
      step.results = cells_of(array);
      step.kills.clear();
    }
    return step;
  }
  step.memory = isa::memory_instruction_of(assembly, chip_);
  step.has_halves = assembly.has("d16");
  if (!crosses_lanes && read_spill(source, assembly, step)) return step;
  if (step.memory) {
    if (!step.memory->results.empty()) step.kind = Kind::load;
    return step;
  }
  step.meaning = isa::meaning_of(halves, chip_);
  if (!step.meaning) return step;
  // Where the wave code does not look across lanes, v_readfirstlane moves a value that they share.
  const auto looks_across = [&](const program::Instruction& each) {
    return program::crosses_lanes(each.op) &&
           (crosses_lanes || each.op != program::Op::read_first_lane);
  };
  if (std::ranges::none_of(step.meaning->code.blocks[0].instructions, looks_across))
    step.kind = Kind::compute;
  step.compares = std::ranges::any_of(halves, is_comparison, &isa::Assembly::mnemonic);
  step.selects = step.compares || instruction.opcode.starts_with("V_CNDMASK") ||
                 instruction.opcode.starts_with("S_CSELECT");
  return step;
}

}  // namespace clscope::frontend::homes
