#include "frontend/sites/machine_sites.h"

#include <algorithm>
#include <array>
#include <map>
#include <ranges>
#include <set>

namespace clscope::frontend {
namespace {

using program::MachineInstruction;
using program::RegisterFile;
using program::RegisterRange;
using program::SiteId;

using Listing = std::vector<MachineInstruction*>;

// A site for each register.
class RegisterSites {
 public:
  void set(const std::vector<RegisterRange>& ranges, SiteId site) {
    for (const RegisterRange& range : ranges) {
      for (unsigned index = 0; index < range.count; ++index) sites_[slot_of(range, index)] = site;
    }
  }

  // That of the first register that has one. `file` limits the search.
  SiteId find(const std::vector<RegisterRange>& ranges,
              std::optional<RegisterFile> file = std::nullopt) const {
    for (const RegisterRange& range : ranges) {
      if (file && range.file != *file) continue;
      for (unsigned index = 0; index < range.count; ++index) {
        if (const SiteId site = sites_[slot_of(range, index)]; site != SiteId::none) return site;
      }
    }
    return SiteId::none;
  }

  // Takes the other's sites for the registers that have none, or with `prevails` for all.
  void merge(const RegisterSites& other, bool prevails) {
    for (std::size_t slot = 0; slot < sites_.size(); ++slot) {
      if (other.sites_[slot] != SiteId::none && (prevails || sites_[slot] == SiteId::none))
        sites_[slot] = other.sites_[slot];
    }
  }

 private:
  static constexpr std::size_t kPerFile = 256;
  static std::size_t slot_of(const RegisterRange& range, unsigned index) {
    return static_cast<std::size_t>(range.file) * kPerFile + (range.first + index) % kPerFile;
  }

  std::array<SiteId, 3 * kPerFile> sites_{};
};

// LLVM gives a spill or a reload the location of whatever stands next to it, so theirs are found
// again. It spills scalar registers into fixed lanes of vector registers.
class Spills {
 public:
  explicit Spills(const Listing& listing) {
    for (const MachineInstruction* each : listing) {
      if (moves_fixed_lane(*each, "V_WRITELANE")) lane_holders_.insert(each->writes.front().first);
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

void find_sites_of_spills(const Listing& listing, const Spills& spills) {
  RegisterSites writers;
  for (MachineInstruction* each : listing) {
    if (const auto file = Spills::saved_file(*each)) {
      each->site = writers.find(each->reads, file);
    } else if (spills.is_reload(*each)) {
      each->site = SiteId::none;
      writers.set(each->writes, SiteId::none);
    } else {
      // A copy passes on the site of what it copies.
      writers.set(each->writes,
                  each->site != SiteId::none ? each->site : writers.find(each->reads));
    }
  }
}

// A reload's use may lie beyond a branch, or in the next trip of a loop, which the second pass
// sees.
void find_sites_of_reloads(const Listing& listing, const Spills& spills) {
  if (std::ranges::none_of(listing, [&](const auto* each) { return spills.is_reload(*each); }))
    return;
  struct Target {
    std::uint32_t position = 0;
    RegisterSites readers;
  };
  std::map<std::string, Target> targets;  // By label.
  for (int pass = 0; pass < 2; ++pass) {
    RegisterSites readers;
    for (MachineInstruction* each : std::views::reverse(listing)) {
      if (each->opcode == "S_BRANCH" || each->opcode == "S_ENDPGM") readers = {};
      const auto target = targets.find(each->text.substr(each->text.rfind(' ') + 1));
      if (target != targets.end())
        readers.merge(target->second.readers, target->second.position <= each->position);
      const SiteId reader = readers.find(each->writes);
      if (spills.is_reload(*each)) each->site = reader;
      readers.set(each->writes, SiteId::none);
      if (const SiteId site = each->site != SiteId::none ? each->site : reader;
          site != SiteId::none)
        readers.set(each->reads, site);
      if (!each->label.empty()) targets[each->label] = {each->position, readers};
    }
  }
}

Listing listing_order(program::MachineCode& code) {
  Listing listing;
  for (program::MachineBlock& block : code.blocks) {
    for (MachineInstruction& each : block.instructions) listing.push_back(&each);
  }
  std::ranges::sort(listing, {}, &MachineInstruction::position);
  return listing;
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

void complete_machine_sites(program::Kernel& kernel, bool is_vliw) {
  std::vector<program::MachineBlock>& blocks = kernel.machine.blocks;
  if (blocks.empty()) return;
  if (!is_vliw) {
    const Listing listing = listing_order(kernel.machine);
    const Spills spills(listing);
    find_sites_of_spills(listing, spills);
    find_sites_of_reloads(listing, spills);
  }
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
