#include "frontend/sites/machine_sites.h"

#include <algorithm>
#include <map>
#include <ranges>
#include <set>

namespace clscope::frontend {
namespace {

using program::MachineInstruction;
using program::RegisterFile;
using program::RegisterRange;
using program::SiteId;

// A site for each register.
class RegisterSites {
 public:
  void set(const std::vector<RegisterRange>& ranges, SiteId site) {
    for (const RegisterRange& range : ranges) {
      for (unsigned index = 0; index < range.count; ++index)
        sites_[{range.file, range.first + index}] = site;
    }
  }

  // That of the first register that has one. `file` limits the search.
  SiteId find(const std::vector<RegisterRange>& ranges,
              std::optional<RegisterFile> file = std::nullopt) const {
    for (const RegisterRange& range : ranges) {
      if (file && range.file != *file) continue;
      for (unsigned index = 0; index < range.count; ++index) {
        const auto found = sites_.find({range.file, range.first + index});
        if (found != sites_.end() && found->second != SiteId::none) return found->second;
      }
    }
    return SiteId::none;
  }

 private:
  std::map<std::pair<RegisterFile, unsigned>, SiteId> sites_;
};

// LLVM gives a spill or a reload the location of whatever stands next to it, so theirs are found
// again. It spills scalar registers into fixed lanes of vector registers.
class Spills {
 public:
  explicit Spills(const program::MachineCode& code) {
    for (const program::MachineBlock& block : code.blocks) {
      for (const MachineInstruction& each : block.instructions) {
        if (moves_fixed_lane(each, "V_WRITELANE")) lane_holders_.insert(each.writes.front().first);
      }
    }
  }

  // If it is a spill, the file of the register that it saves.
  static std::optional<RegisterFile> saved_file(const MachineInstruction& each) {
    if (moves_fixed_lane(each, "V_WRITELANE")) return RegisterFile::scalar;
    if (each.memory.source == program::AddressSource::spill &&
        each.memory.kind == program::AccessKind::store)
      return RegisterFile::vector;
    return std::nullopt;
  }

  bool is_reload(const MachineInstruction& each) const {
    if (moves_fixed_lane(each, "V_READLANE"))
      return !each.reads.empty() && lane_holders_.contains(each.reads.front().first);
    return each.memory.source == program::AddressSource::spill &&
           each.memory.kind == program::AccessKind::load;
  }

 private:
  static bool moves_fixed_lane(const MachineInstruction& each, std::string_view opcode) {
    const std::size_t last_operand = each.text.rfind(' ') + 1;
    return each.opcode.starts_with(opcode) && !each.writes.empty() &&
           each.text.find_first_not_of("0123456789", last_operand) == std::string::npos;
  }

  std::set<unsigned> lane_holders_;
};

void find_sites_of_spills(program::MachineCode& code) {
  const Spills spills(code);
  RegisterSites writers;
  for (program::MachineBlock& block : code.blocks) {
    for (MachineInstruction& each : block.instructions) {
      if (const auto file = Spills::saved_file(each)) {
        each.site = writers.find(each.reads, file);
        continue;
      }
      if (spills.is_reload(each)) {
        each.site = SiteId::none;
        writers.set(each.writes, SiteId::none);
        continue;
      }
      // A copy passes on the site of what it copies.
      writers.set(each.writes, each.site != SiteId::none ? each.site : writers.find(each.reads));
    }
  }
}

void take_sites_of_readers(std::vector<MachineInstruction>& block) {
  RegisterSites readers;
  for (MachineInstruction& each : std::views::reverse(block)) {
    if (each.site == SiteId::none) each.site = readers.find(each.writes);
    readers.set(each.writes, SiteId::none);
    if (each.site != SiteId::none) readers.set(each.reads, each.site);
  }
}

void take_sites_of_neighbours(std::vector<MachineInstruction>& block, SiteId exit) {
  SiteId next = exit;
  for (MachineInstruction& each : std::views::reverse(block)) {
    if (each.site == SiteId::none) each.site = next;
    next = each.site;
    for (program::VliwSlot& slot : each.slots) {
      if (slot.site == SiteId::none) slot.site = each.site;
    }
  }
}

}  // namespace

void complete_machine_sites(program::Kernel& kernel) {
  std::vector<program::MachineBlock>& blocks = kernel.machine.blocks;
  if (blocks.empty()) return;
  const bool is_vliw = std::ranges::any_of(blocks, [](const program::MachineBlock& block) {
    return !block.instructions.empty() &&
           block.instructions.front().opens_clause != program::Clause::none;
  });
  if (!is_vliw) find_sites_of_spills(kernel.machine);
  for (MachineInstruction& each : blocks.front().instructions) {
    if (each.site != SiteId::none) break;
    each.site = kernel.site;
  }
  for (std::size_t id = 0; id < blocks.size(); ++id) {
    take_sites_of_readers(blocks[id].instructions);
    take_sites_of_neighbours(blocks[id].instructions, kernel.code.blocks[id].exit_site);
  }
}

}  // namespace clscope::frontend
