#include "frontend/homes/numbering/routes.h"

#include <algorithm>
#include <map>
#include <set>

namespace clscope::frontend::homes {
namespace {

using program::Op;

// For each block of wave code that has a start of its own, the bits that come from it.
using Origins = std::map<BlockId, Word>;

// The flow blocks with no block of wave code that a lane can reach from one that has.
class Neighbourhood {
 public:
  Neighbourhood(const MachineFlow& flow, std::uint32_t start, std::vector<bool>& repeats)
      : flow_(flow) {
    // A depth-first search, with the number of the successor that each block visits next.
    std::vector<std::pair<std::uint32_t, std::size_t>> path = {{start, 0}};
    std::set<std::uint32_t> seen;
    while (!path.empty()) {
      const std::uint32_t block = path.back().first;
      const std::vector<std::uint32_t>& successors = flow.blocks[block].successors;
      if (path.back().second == successors.size()) {
        postorder_.push_back(block);
        path.pop_back();
        continue;
      }
      const std::uint32_t next = successors[path.back().second++];
      if (flow.blocks[next].starts != kNone) continue;
      if (seen.insert(next).second) {
        path.emplace_back(next, 0);
        continue;
      }
      const auto cycle =
          std::ranges::find(path, next, &std::pair<std::uint32_t, std::size_t>::first);
      for (auto each = cycle; each != path.end(); ++each) repeats[each->first] = true;
    }
  }

  // Nothing if no way leads there.
  std::optional<std::vector<std::uint32_t>> blocks_towards(BlockId to) const {
    std::set<std::uint32_t> leading;
    const auto leads_there = [&](std::uint32_t block) {
      const std::vector<std::uint32_t>& successors = flow_.blocks[block].successors;
      return (to == kNone && successors.empty()) ||
             std::ranges::any_of(successors, [&](std::uint32_t next) {
               return leading.contains(next) || (to != kNone && flow_.blocks[next].starts == to);
             });
    };
    std::vector<std::uint32_t> blocks;
    for (std::size_t index = 0; index + 1 < postorder_.size(); ++index) {
      if (!leads_there(postorder_[index])) continue;
      leading.insert(postorder_[index]);
      blocks.push_back(postorder_[index]);
    }
    if (!leads_there(postorder_.back())) return std::nullopt;
    std::ranges::reverse(blocks);
    return blocks;
  }

 private:
  const MachineFlow& flow_;
  std::vector<std::uint32_t> postorder_;
};

}  // namespace

Routes::Routes(const MachineFlow& flow, const WaveSamples& wave, SamplePool& pool)
    : start_of(wave.code().blocks.size(), kNone),
      leaving(start_of.size()),
      repeats(flow.blocks.size()) {
  for (std::uint32_t block = 0; block < flow.blocks.size(); ++block) {
    if (flow.blocks[block].starts != kNone) start_of[flow.blocks[block].starts] = block;
  }
  std::vector<Origins> at_end(start_of.size());
  const auto add_routes = [&](const Origins& origins, BlockId to) {
    for (const auto& [from, mask] : origins) leaving[from].push_back({from, to, mask});
  };
  for (BlockId block = 0; block < start_of.size(); ++block) {
    Origins origins;
    for (const Entry& entry : wave.shape(block).entries) {
      for (const auto& [from, mask] : at_end[entry.from])
        origins[from] =
            pool.apply(Op::bit_or, origins[from], pool.apply(Op::bit_and, mask, entry.mask));
    }
    if (start_of[block] != kNone) {
      add_routes(origins, block);
      origins = {{block, pool.constant(~0U)}};
    }
    if (wave.code().blocks[block].exit == program::Exit::finish) add_routes(origins, kNone);
    at_end[block] = std::move(origins);
  }
  std::vector<Loop> topless;
  for (BlockId block = 0; block < start_of.size(); ++block) {
    if (wave.shape(block).latch == kNone) continue;
    if (start_of[block] == kNone) {
      topless.push_back(wave.shape(block).loop);
    } else {
      add_routes(at_end[wave.shape(block).latch], block);
    }
  }
  for (BlockId block = 0; block < start_of.size(); ++block) {
    if (start_of[block] == kNone) continue;
    const Neighbourhood around(flow, start_of[block], repeats);
    for (Route& route : leaving[block]) {
      std::optional<std::vector<std::uint32_t>> blocks = around.blocks_towards(route.to);
      route.is_lost = !blocks || std::ranges::any_of(topless, [&](const Loop& loop) {
        return loop.contains(route.to) && !loop.contains(route.from);
      });
      if (blocks) route.blocks = std::move(*blocks);
    }
  }
}

}  // namespace clscope::frontend::homes
