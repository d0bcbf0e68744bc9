#include "frontend/vliw/phi_coalescing.h"

#include <bit>
#include <numeric>

#include "frontend/vliw/channels.h"

namespace clscope::frontend::vliw {
namespace {

// Gives the phi the value's constraints, if the two can agree. `turn` alternates pairs between xy
// and zw.
bool merge(VliwCode& code, VregId value, VregId phi, unsigned turn) {
  const VirtualRegister& from = code.vregs[value];
  VirtualRegister& to = code.vregs[phi];
  std::uint8_t channels = from.channels & to.channels;
  if (channels == 0 || (from.group != kNone && to.group != kNone)) return false;
  if (from.partner != kNone) {
    // The phi's other writers know nothing of the pair, so its channel is fixed now.
    channels = turn % 2 == 0 ? channels & -channels : std::bit_floor(channels);
  }
  narrow_channels(code, value, channels);
  to.channels = channels;
  if (from.group != kNone) to.group = from.group;
  return true;
}

}  // namespace

std::vector<VregId> coalesce_phis(VliwCode& code) {
  struct LastAccess {
    program::BlockId written_in = kNone;
    std::uint32_t written_at = 0;
    // The block and the index of its latest read.
    program::BlockId read_in = kNone;
    std::uint32_t read_at = 0;
    // It is read outside the block that writes it.
    bool escapes = false;
  };
  std::vector<LastAccess> seen(code.vregs.size());
  for (program::BlockId id = 0; id < code.blocks.size(); ++id) {
    const std::vector<Operation>& operations = code.blocks[id].operations;
    for (std::uint32_t at = 0; at < operations.size(); ++at) {
      for_each_read(operations[at],
                    [&](VregId vreg) { seen[vreg].escapes |= seen[vreg].written_in != id; });
      for (const VregId vreg : operations[at].results) {
        seen[vreg].written_in = id;
        seen[vreg].written_at = at;
      }
    }
  }
  std::vector<VregId> coalesced(code.vregs.size());
  std::iota(coalesced.begin(), coalesced.end(), 0);
  unsigned merged = 0;
  for (program::BlockId id = 0; id < code.blocks.size(); ++id) {
    std::vector<Operation>& operations = code.blocks[id].operations;
    for (std::uint32_t at = 0; at < operations.size(); ++at) {
      for_each_read(operations[at], [&](VregId vreg) {
        seen[vreg].read_in = id;
        seen[vreg].read_at = at;
      });
    }
    for (Operation& copy : operations) {
      if (!copy.is_phi_copy || !copy.operands[0].is_vreg() || copy.operands[0].is_modified())
        continue;
      const VregId value = copy.operands[0].value;
      const VregId phi = copy.results[0];
      if (code.vregs[value].kind != VirtualRegister::Kind::ordinary || coalesced[value] != value ||
          seen[value].written_in != id)
        continue;
      // A move that pops a queue must stay in its clause, so it cannot wait for the phi's last
      // reader.
      bool reads_queue = false;
      for_each_read(operations[seen[value].written_at], [&](VregId vreg) {
        reads_queue |= code.vregs[vreg].kind == VirtualRegister::Kind::queue;
      });
      const bool old_value_is_needed =
          seen[phi].read_in == id && seen[phi].read_at > seen[value].written_at;
      const bool closes_loop = code.vregs[phi].phi_block <= id;
      if (reads_queue || old_value_is_needed || (seen[value].escapes && !closes_loop)) continue;
      if (!merge(code, value, phi, merged++ / 2)) continue;
      coalesced[value] = phi;
      copy.opcode = {};
    }
    std::erase_if(operations, [](const Operation& operation) { return operation.opcode.empty(); });
  }
  for (VliwBlock& block : code.blocks) {
    for (Operation& operation : block.operations) {
      for_each_read(operation, [&](VregId& vreg) { vreg = coalesced[vreg]; });
      for (VregId& vreg : operation.results) vreg = coalesced[vreg];
    }
  }
  return coalesced;
}

}  // namespace clscope::frontend::vliw
