#include "sim/isa/verify/wave_trace.h"

#include <algorithm>
#include <bit>
#include <cstring>

#include "program/wave_builder.h"
#include "sim/exec/interpreter/float_mode.h"
#include "sim/exec/interpreter/group.h"
#include "sim/exec/memory/access_log.h"

namespace clscope::sim {
namespace {

using program::BlockId;
using program::kNone;
using program::Op;
using program::Space;
using program::Type;
using program::ValueId;
using program::Width;

// Values after this many bytes are not kept, and so not checked.
constexpr std::uint64_t kMostRecordedBytes = 256 << 20;
// With the stores that record values, wave code has several operations to a machine instruction.
constexpr std::uint64_t kOperationsPerInstruction = 64;

std::vector<bool> named_values(const program::Kernel& kernel) {
  std::vector<bool> is_named(kernel.code.values.size());
  for (const program::Variable& variable : kernel.variables) {
    for (const program::HomeRange& range : variable.ranges) {
      for (const program::Piece& piece : range.pieces) is_named.at(piece.value) = true;
    }
  }
  return is_named;
}

const std::byte* private_byte(const Wave& wave, unsigned lane, std::uint64_t offset) {
  return wave.private_memory + (offset / 4 * kLanes + lane) * 4 + offset % 4;
}

}  // namespace

WaveTrace::WaveTrace(program::Kernel& kernel, const std::vector<Tolerance>& tolerances)
    : loops_(kernel.code),
      private_bytes_((kernel.private_bytes + 3) / 4 * 4),
      watched_(kernel.code.values.size()),
      word_counts_(kernel.code.blocks.size()),
      elements_(kernel.code.accesses.size()),
      is_removed_(elements_.size()) {
  for (const program::Block& block : kernel.code.blocks) {
    for (const program::Instruction& each : block.instructions) {
      if (each.op != Op::store || kernel.code.accesses[each.immediate].element_bytes < 4) continue;
      for (const ValueId value : std::span(each.operands).subspan(1))
        elements_[each.immediate].push_back({tolerances[value], kernel.code.values[value].width});
    }
  }
  for (const program::OmittedPart& omitted : kernel.machine.omitted) {
    if (omitted.reason == program::Omission::removed) is_removed_[omitted.part.access] = true;
  }
  instrument(kernel);
}

void WaveTrace::instrument(program::Kernel& kernel) {
  program::WaveCode& code = kernel.code;
  const std::vector<bool> is_named = named_values(kernel);
  program::WaveBuilder wave(code);
  for (BlockId block = 0; block < code.blocks.size(); ++block) {
    std::vector<ValueId> values;
    for (const program::Phi& phi : code.blocks[block].phis) values.push_back(phi.result);
    for (const program::Instruction& each : code.blocks[block].instructions) {
      for (unsigned index = 0; index < each.result_count; ++index)
        values.push_back(each.result + index);
    }
    wave.set_block(block);
    const auto record = [&](ValueId word) {
      const ValueId address = wave.i32(private_bytes_ + 4 * word_counts_[block]++);
      wave.append(Op::store, Type::i32, {address, word}, code.accesses.size(), 0);
      code.accesses.push_back({.space = Space::private_, .kind = program::AccessKind::store});
    };
    for (const ValueId value : values) {
      if (!is_named[value]) continue;
      const Width width = wave.width(value);
      watched_[value] = {block, loops_.innermost(block), word_counts_[block], width == Width::b64};
      if (width == Width::b64) {
        record(wave.append(Op::low, Type::i32, {value}, 0, 1));
        record(wave.append(Op::high, Type::i32, {value}, 0, 1));
      } else if (width == Width::b1) {
        record(wave.append(Op::select, Type::i32, {value, wave.i32(1), wave.i32(0)}, 0, 1));
      } else {
        record(value);
      }
    }
  }
  kernel.private_bytes = private_bytes_ + 4 * std::ranges::max(word_counts_);
}

bool WaveTrace::run(LaunchState& launch, std::uint64_t budget) {
  const DefaultFloatMode float_mode(launch.kernel.flushes_subnormals);
  const std::vector<program::Block>& blocks = launch.kernel.code.blocks;
  std::vector<BlockTally> tallies(blocks.size());
  Group group(launch, {.lanes = launch.program.wave_size, .starts_zeroed = true}, tallies.data());
  group.start({});
  waves_.assign(group.waves().size(), {std::vector<std::vector<Row>>(blocks.size())});
  local_.is_written.resize(launch.local_bytes);
  gds_.is_written.resize(launch.gds.size());
  private_.is_written.resize(waves_.size() * launch.program.wave_size * private_bytes_);

  AccessLog log;
  std::uint64_t operations = 0;
  while (!group.is_finished()) {
    for (unsigned index = 0; index < waves_.size(); ++index) {
      Wave& wave = group.waves()[index];
      wave.log = &log;
      while (wave.status != Wave::Status::finished) {
        const Wave::Waiting next = wave.waiting[wave.waiting_count];
        const BlockId block = launch.decoded->block_of_step[next.step];
        operations += 1 + blocks[block].instructions.size();
        if (operations > kOperationsPerInstruction * budget || launch.is_stopped()) return false;
        log.clear();
        group.step(index);
        record_values(waves_[index], wave, block, next.lanes);
        for (const AccessRecord& access : log.records()) record_write(launch, wave, access);
        if (blocks[block].exit == program::Exit::barrier) break;
      }
    }
  }
  keep_memory(group.waves());
  return true;
}

void WaveTrace::record_values(WaveRecord& record, const Wave& wave, BlockId block, Mask lanes) {
  const BlockId loop = loops_.innermost(block);
  Trips& trips = record.trips[loop];
  const std::uint32_t count = word_counts_[block];
  std::vector<Row>& rows = record.rows[block];
  for (; lanes != 0 && recorded_bytes_ < kMostRecordedBytes; lanes &= lanes - 1) {
    const unsigned lane = std::countr_zero(lanes);
    if (loop == block) ++trips[lane];
    if (count == 0) continue;
    if (rows.size() <= trips[lane]) {
      recorded_bytes_ += (trips[lane] + 1 - rows.size()) * sizeof(Row);
      rows.resize(trips[lane] + 1);
    }
    Row& row = rows[trips[lane]];
    if (row.lanes == 0) {
      row.words.resize(count * kLanes);
      recorded_bytes_ += 4 * row.words.size();
    }
    row.lanes |= Mask{1} << lane;
    for (std::uint32_t word = 0; word < count; ++word) {
      std::memcpy(&row.words[word * kLanes + lane],
                  private_byte(wave, lane, private_bytes_ + 4 * word), 4);
    }
  }
}

void WaveTrace::record_write(const LaunchState& launch, const Wave& wave,
                             const AccessRecord& access) {
  if (access.access >= elements_.size() || access.space == Space::image ||
      launch.kernel.code.accesses[access.access].kind == program::AccessKind::load)
    return;
  const std::vector<StoredFloat>& elements = elements_[access.access];
  for (Mask lanes = access.lanes; lanes != 0; lanes &= lanes - 1) {
    const unsigned lane = std::countr_zero(lanes);
    std::uint64_t address = access.address(lane);
    if (access.space == Space::global || access.space == Space::constant) {
      if (access.object != kNone) address -= launch.regions[access.object].to_device;
      for (const StoredFloat& element : elements) {
        if (element.tolerance == Tolerance::exact) {
          floats_.erase(address);
        } else {
          floats_[address] = element;
        }
        address += access.bytes / elements.size();
      }
      continue;
    }
    const bool is_private = access.space == Space::private_;
    if (is_private && address + access.bytes > private_bytes_) continue;
    if (is_private) address += std::uint64_t{wave.first_item + lane} * private_bytes_;
    Bytes& bytes = is_private ? private_ : access.space == Space::gds ? gds_ : local_;
    // A float that is only close is no evidence of where its variable is.
    const bool is_evidence =
        !is_removed_[access.access] && std::ranges::all_of(elements, [](const StoredFloat& each) {
          return each.tolerance < Tolerance::last_bits;
        });
    for (unsigned byte = 0; byte < access.bytes; ++byte)
      bytes.is_written.at(address + byte) = is_evidence;
  }
}

void WaveTrace::keep_memory(std::span<const Wave> waves) {
  const auto keep = [](Bytes& bytes, const std::byte* from) {
    const auto* first = reinterpret_cast<const std::uint8_t*>(from);
    bytes.values.assign(first, first + bytes.is_written.size());
  };
  keep(local_, waves[0].local_memory);
  keep(gds_, waves[0].gds);
  for (const Wave& wave : waves) {
    for (unsigned lane = 0; lane < wave.launch->program.wave_size; ++lane) {
      for (std::uint32_t offset = 0; offset < private_bytes_; ++offset)
        private_.values.push_back(static_cast<std::uint8_t>(*private_byte(wave, lane, offset)));
    }
  }
}

std::optional<std::uint64_t> WaveTrace::value(ValueId value, unsigned wave, unsigned lane,
                                              std::uint32_t trip) const {
  const Watched& watched = watched_[value];
  if (watched.block == kNone) return std::nullopt;
  const std::vector<Row>& rows = waves_[wave].rows[watched.block];
  if (trip >= rows.size() || (rows[trip].lanes >> lane & 1) == 0) return std::nullopt;
  const std::uint32_t* low = &rows[trip].words[watched.word * kLanes + lane];
  return watched.is_wide ? *low | std::uint64_t{low[kLanes]} << 32 : *low;
}

std::optional<std::uint8_t> WaveTrace::written(Space space, std::uint32_t work_item,
                                               std::uint64_t offset) const {
  const Bytes& bytes = space == Space::private_ ? private_ : space == Space::gds ? gds_ : local_;
  if (space == Space::private_) offset += std::uint64_t{work_item} * private_bytes_;
  if (offset >= bytes.values.size() || !bytes.is_written[offset] || bytes.values[offset] == 0)
    return std::nullopt;
  return bytes.values[offset];
}

WaveTrace::StoredFloat WaveTrace::stored_at(std::uint64_t address) const {
  const auto found = floats_.find(address);
  return found != floats_.end() ? found->second : StoredFloat{};
}

}  // namespace clscope::sim
