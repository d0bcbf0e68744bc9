#include "frontend/assembly/register_values.h"

#include "arch/isa/emit_meaning.h"
#include "arch/isa/lane_permutes.h"

namespace clscope::frontend {

using program::Op;
using program::Storage;
using program::Type;
using program::ValueId;

ValueId RegisterValues::ballot(ValueId bit) {
  return wave_.append(Op::ballot, Type::i64, {bit}, 0, 1);
}

ValueId RegisterValues::read(const program::Location& location) {
  constexpr std::uint32_t kExec = program::scalar_register::kExec;
  if (location.storage == Storage::lane_mask)
    return location.index == kExec ? wave_.boolean(true) : read_lane_mask(location.index);
  if (location.storage == Storage::scalar && location.index / 2 == kExec / 2)
    return wave_.emit(location.index == kExec ? Op::low : Op::high, Type::i32,
                      {ballot(wave_.boolean(true))});
  const auto found = words_.find(location);
  return found != words_.end() ? found->second : wave_.i32(0);
}

ValueId RegisterValues::read_lane_mask(std::uint32_t first) {
  const ValueId low = read({Storage::scalar, first});
  const ValueId high = chip_.wave_size == 64 ? read({Storage::scalar, first + 1}) : wave_.i32(0);
  const auto known = ballots_.find(low);
  if (known != ballots_.end() && known->second.high == high && known->second.block == wave_.block())
    return known->second.bit;
  arch::isa::LanePermutes lanes(wave_, chip_);
  return lanes.is_in(wave_.emit(Op::pack, Type::i64, {low, high}), lanes.lane());
}

void RegisterValues::write(const program::Location& location, ValueId value) {
  if (location.storage != Storage::lane_mask) {
    words_[location] = value;
    return;
  }
  const ValueId mask = ballot(value);
  const ValueId low = wave_.emit(Op::low, Type::i32, {mask});
  ValueId high = wave_.i32(0);
  write({Storage::scalar, location.index}, low);
  if (chip_.wave_size == 64) {
    high = wave_.emit(Op::high, Type::i32, {mask});
    write({Storage::scalar, location.index + 1}, high);
  }
  ballots_[low] = {value, high, wave_.block()};
}

void RegisterValues::run(const arch::isa::Meaning& meaning) {
  std::vector<ValueId> sources;
  sources.reserve(meaning.reads.size());
  for (const arch::isa::RegisterValue& each : meaning.reads) sources.push_back(read(each.location));
  const std::vector<ValueId> results = emit_meaning(meaning, sources, wave_);
  for (std::size_t index = 0; index < results.size(); ++index)
    write(meaning.writes[index].location, results[index]);
}

}  // namespace clscope::frontend
