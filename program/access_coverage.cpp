#include "program/access_coverage.h"

#include <algorithm>

namespace clscope::program {
namespace {

// Calls `visit` with each memory operation, its text, its site and its block.
void each_operation(const MachineCode& machine, const auto& visit) {
  for (BlockId block = 0; block < machine.blocks.size(); ++block) {
    for (const MachineInstruction& each : machine.blocks[block].instructions) {
      if (each.memory.source != AddressSource::none)
        visit(each.memory, each.text, each.site, block);
      for (const VliwSlot& slot : each.slots) {
        if (slot.memory.source != AddressSource::none)
          visit(slot.memory, slot.text, slot.site, block);
      }
    }
  }
}

// The runs of bytes for which `holds` is true of the number of times that they are accounted for.
std::vector<AccessPart> parts_where(const WaveCode& code, const MachineCode& machine,
                                    bool (*holds)(unsigned times)) {
  std::vector<std::vector<unsigned>> times;
  times.reserve(code.accesses.size());
  for (const Access& access : code.accesses) times.emplace_back(bytes_of(access));
  const auto count = [&](const AccessPart& part) {
    for (unsigned byte = 0; byte < part.bytes; ++byte)
      ++times.at(part.access).at(part.offset + byte);
  };
  each_operation(machine, [&](const MemoryOperation& memory, const auto&... /*place*/) {
    std::ranges::for_each(memory.parts, count);
  });
  for (const OmittedPart& omitted : machine.omitted) count(omitted.part);

  std::vector<AccessPart> parts;
  for (std::uint32_t access = 0; access < times.size(); ++access) {
    for (std::size_t byte = 0; byte < times[access].size(); ++byte) {
      if (!holds(times[access][byte])) continue;
      if (byte == 0 || !holds(times[access][byte - 1]))
        parts.push_back({access, static_cast<std::uint16_t>(byte)});
      ++parts.back().bytes;
    }
  }
  return parts;
}

// What is wrong with one memory operation, or null.
const char* fault_of(const MemoryOperation& memory, BlockId block, const WaveCode& code,
                     const std::vector<BlockId>& block_of_access) {
  if (memory.source == AddressSource::unknown) return "has no known addresses";
  if (memory.source != AddressSource::accesses) return nullptr;
  unsigned bytes = 0;
  for (const AccessPart& part : memory.parts) {
    const Access& access = code.accesses[part.access];
    if (block_of_access[part.access] != block) return "is not in the block of its access";
    if ((access.kind == AccessKind::load) != (memory.kind == AccessKind::load) && !access.is_atomic)
      return "is of another kind than its access";
    bytes += part.bytes;
  }
  // A load may be widened to whole dwords, and from three of them to four, say.
  const bool is_widened = memory.kind == AccessKind::load && bytes > 0 && bytes < memory.bytes &&
                          memory.bytes < 2 * std::max(bytes, 4U);
  return bytes == memory.bytes || is_widened ? nullptr : "moves other bytes than its accesses";
}

}  // namespace

std::vector<BlockId> blocks_of_accesses(const WaveCode& code) {
  std::vector<BlockId> blocks(code.accesses.size(), kNone);
  for (BlockId block = 0; block < code.blocks.size(); ++block) {
    for (const Instruction& instruction : code.blocks[block].instructions) {
      if (is_access(instruction.op)) blocks[instruction.immediate] = block;
    }
  }
  return blocks;
}

std::vector<AccessPart> uncovered_parts(const WaveCode& code, const MachineCode& machine) {
  return parts_where(code, machine, [](unsigned times) { return times == 0; });
}

std::vector<std::string> coverage_faults(const WaveCode& code, const MachineCode& machine) {
  std::vector<std::string> faults;
  const std::vector<BlockId> block_of_access = blocks_of_accesses(code);
  each_operation(machine, [&](const MemoryOperation& memory, const std::string& text, SiteId site,
                              BlockId block) {
    if (const char* fault = fault_of(memory, block, code, block_of_access))
      faults.push_back("`" + text + "`, of " + code.sites.name_of(site) + ", " + fault + ".");
  });
  const auto add = [&](const AccessPart& part, const char* fault) {
    faults.push_back("Bytes " + std::to_string(part.offset) + " to " +
                     std::to_string(part.offset + part.bytes - 1) + " of an access of " +
                     code.sites.name_of(code.accesses[part.access].site) + " " + fault + ".");
  };
  for (const AccessPart& part : uncovered_parts(code, machine)) add(part, "have no instruction");
  for (const AccessPart& part :
       parts_where(code, machine, [](unsigned times) { return times > 1; }))
    add(part, "are accounted for more than once");
  for (const auto& [part, reason] : machine.omitted) {
    const Access& access = code.accesses[part.access];
    if (reason == Omission::removed && (access.is_volatile || access.kind == AccessKind::atomic))
      add(part, "are said to be removed, which no compiler may do");
  }
  return faults;
}

}  // namespace clscope::program
