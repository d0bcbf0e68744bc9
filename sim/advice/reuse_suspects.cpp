// Data that a kernel reads again and again from farther away than it need: past TeraScale's caches,
// from video memory where a cache could hold it, or through the load/store unit where the LDS
// could.
#include <fmt/core.h>

#include "sim/advice/dependences.h"
#include "sim/advice/reliefs.h"
#include "sim/advice/suspects.h"
#include "support/wording.h"

namespace clscope::sim::advice {
namespace {

constexpr double kLeastReuseForTile = 4;
// Of the time. Below it, the load/store units are not what the launch waits for.
constexpr double kBusyLoadStore = 0.5;

// The vector loads of one buffer.
struct BufferLoads {
  std::vector<std::size_t> ops;
  double cycles = 0;
  timing::AddressRange buffer;
  double bytes_from_vram = 0;
  bool skips_caches = false;
  analysis::CostliestSite costliest;
};

struct Tile {
  std::vector<std::size_t> ops;
  double reuse = 1;
  bool is_whole_table = false;  // It is then indexed as the buffer was.
};

std::map<std::uint32_t, BufferLoads> loads_by_buffer(const analysis::Profile& profile) {
  std::map<std::uint32_t, BufferLoads> buffers;
  for (const timing::TimedOp& op : profile.code.ops) {
    if (op.kind != timing::TimedOp::Kind::vector_memory ||
        op.memory->kind != program::AccessKind::load)
      continue;
    const timing::MemoryTally& tally = profile.memory_tally_of(op);
    const std::optional<timing::AddressRange> range = profile.launch.range_of(tally.object);
    if (tally.lanes == 0 || !range) continue;
    BufferLoads& loads = buffers[tally.object];
    loads.buffer = *range;
    loads.bytes_from_vram += profile.scale_of(op) * tally.counters[Counter::vram_read_bytes];
    const double cycles = profile.cycles_of(op);
    loads.ops.push_back(profile.launch.index_of(op));
    loads.cycles += cycles;
    loads.skips_caches |= op.memory->path == program::MemoryPath::uncached;
    loads.costliest.add(op.site, cycles);
  }
  return buffers;
}

// How many times a group reads each element, on average.
double reuse_of(Inquiry& inquiry, std::uint32_t object) {
  const auto& objects = inquiry.group_use().objects;
  const auto use = objects.find(object);
  return use == objects.end() ? 1 : use->second.all / std::max(use->second.distinct, 1.0);
}

void suspect_uncached_reads(Inquiry& inquiry, const std::map<std::uint32_t, BufferLoads>& buffers) {
  analysis::FindingList list = inquiry.new_list();
  std::vector<std::size_t> ops;
  for (const auto& [object, loads] : buffers) {
    // A buffer that is read once and written once is updated in place, which has no cure.
    if (!loads.skips_caches || reuse_of(inquiry, object) <= 2) continue;
    const std::string name = inquiry.profile.launch.name_of(object);
    list.add(
        {loads.costliest.site(), name}, "uncached-reads", loads.cycles,
        fmt::format("Reads of `{}` go round the caches, because the kernel may write it.", name),
        "Write the results to another buffer, and declare this one `const restrict`.");
    ops.insert(ops.end(), loads.ops.begin(), loads.ops.end());
  }
  inquiry.add(std::move(list).entries(), [ops](Setup& setup) {
    for (const std::size_t op : ops) setup.set_path(op, program::MemoryPath::cached);
  });
}

void suspect_cache_misses(Inquiry& inquiry, const std::map<std::uint32_t, BufferLoads>& buffers) {
  const arch::Device& device = inquiry.profile.device;
  const std::uint64_t cache_bytes =
      std::max(device.l2.size_kib, device.infinity_cache.size_kib) * 1024ULL;
  // A block leaves room for the other buffers' blocks, and for what streams past.
  const std::uint64_t block_bytes =
      std::bit_floor(cache_bytes / 4 / std::max<std::size_t>(buffers.size(), 1));
  analysis::FindingList list = inquiry.new_list();
  std::vector<BufferLoads> missed;
  for (const auto& [object, loads] : buffers) {
    const double times = loads.bytes_from_vram / loads.buffer.bytes;
    if (loads.skips_caches || times < 2 || loads.buffer.bytes <= block_bytes || block_bytes == 0)
      continue;
    const std::string name = inquiry.profile.launch.name_of(object);
    list.add({loads.costliest.site(), name}, "cache-misses", loads.cycles * (1 - 1 / times),
             fmt::format("`{}` comes from video memory {:.1f} times over: it has left the caches "
                         "when it is read again.",
                         name, times),
             fmt::format("Work in blocks of about {}, and finish with each before the next.",
                         support::byte_size(block_bytes)));
    missed.push_back(loads);
  }
  inquiry.add(std::move(list).entries(), [missed, block_bytes, &device](Setup& setup) {
    for (const BufferLoads& loads : missed) {
      timing::Relief* relief = setup.keep(blocked(
          device, loads.bytes_from_vram / loads.buffer.bytes, {loads.buffer.first, block_bytes}));
      for (const std::size_t op : loads.ops) setup.code.ops[op].relief = relief;
    }
  });
}

// Within a tile the offsets are constants, so addresses are computed only for the reads that fill
// it. On TeraScale the others need no fetch clause either.
void spare_addressing(Setup& setup, const std::map<std::uint32_t, double>& reuse_by_access) {
  const std::vector<program::Block>& blocks = setup.kernel().code.blocks;
  std::map<program::BlockId, std::pair<double, double>> shares;  // Of its ALU work and its clauses.
  for (program::BlockId id = 0; id < blocks.size(); ++id) {
    std::unordered_set<const program::Instruction*> loads;
    double fills = 0;
    for (const program::Instruction& each : blocks[id].instructions) {
      if (!is_access(each.op) || !reuse_by_access.contains(each.immediate)) continue;
      loads.insert(&each);
      fills = std::max(fills, 1 / reuse_by_access.at(each.immediate));
    }
    if (!loads.empty())
      shares[id] = {std::lerp(share_left_without(blocks[id], loads), 1, fills), fills};
  }
  for (std::size_t i = 0; i < setup.code.instructions.size(); ++i) {
    const timing::TimedInstruction& each = setup.code.instructions[i];
    const auto found = shares.find(setup.code.ops[each.op].block);
    if (found == shares.end()) continue;
    setup.scale_clause_switch(i, found->second.second);
    if (each.unit == arch::isa::Unit::vector_alu) setup.scale(i, found->second.first);
  }
}

void suspect_rereads(Inquiry& inquiry, const std::map<std::uint32_t, BufferLoads>& buffers) {
  const analysis::Profile& profile = inquiry.profile;
  const arch::Device& device = profile.device;
  if (!device.lds.holds_local ||
      profile.utilisation.of(timing::Component::load_store) < kBusyLoadStore)
    return;
  analysis::FindingList list = inquiry.new_list();
  std::vector<Tile> tiles;
  for (const auto& [object, loads] : buffers) {
    const double reuse = reuse_of(inquiry, object);
    if (inquiry.is_written(object) || reuse < kLeastReuseForTile) continue;
    const std::string name = profile.launch.name_of(object);
    list.add({loads.costliest.site(), name}, "repeated-reads", loads.cycles * (1 - 1 / reuse),
             fmt::format("A group reads each element of `{}` {:.0f} times, and each read takes a "
                         "turn of the load/store unit.",
                         name, reuse),
             "Copy a tile of it to __local once, with all work-items helping, and read it there.");
    const double bytes = 4 * inquiry.group_use().objects.at(object).distinct;
    tiles.push_back({loads.ops, reuse, 2 * bytes > loads.buffer.bytes});
  }
  inquiry.add(std::move(list).entries(), [tiles, &device](Setup& setup) {
    std::map<std::uint32_t, double> reuse_by_access;
    for (const auto& [ops, reuse, is_whole_table] : tiles) {
      timing::Relief* relief = setup.keep(tiled(device, reuse));
      for (const std::size_t op : ops) {
        setup.code.ops[op].relief = relief;
        if (is_whole_table) continue;
        for (const program::AccessPart& part : setup.code.ops[op].parts)
          reuse_by_access[part.access] = reuse;
      }
    }
    spare_addressing(setup, reuse_by_access);
  });
}

}  // namespace

void suspect_unused_reuse(Inquiry& inquiry) {
  const std::map<std::uint32_t, BufferLoads> buffers = loads_by_buffer(inquiry.profile);
  suspect_uncached_reads(inquiry, buffers);
  suspect_cache_misses(inquiry, buffers);
  suspect_rereads(inquiry, buffers);
}

}  // namespace clscope::sim::advice
