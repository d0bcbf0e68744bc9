#include "runtime/debug/control/watch.h"

#include <algorithm>
#include <utility>

#include "runtime/debug/expression/format.h"

namespace clscope::runtime::debug {

Watch::Watch(DebuggedLaunch& launch, const Term& term, const Lane& lane, std::string text,
             std::uint32_t number)
    : id(number),
      expression(std::move(text)),
      program_(launch.program),
      types_(&launch.source.types),
      wave_(lane.wave),
      lane_(lane.index) {
  at_ = address_of(term, launch.group.lane(wave_, lane_), expression);
  term_ = in_memory(*types_, term.type, at_.space, [at = at_](const Lane&) { return at; });
  is_in_buffer_ = is_reached_by(launch.subject.launch);
  if (refresh(launch.group).starts_with("<no memory"))
    throw DebugError("'" + expression + "' is nowhere: " + value_);
  if (value_.find(", ...") != std::string::npos)
    throw DebugError("'" + expression +
                     "' is too large to watch. Take a part of it, as in a[0]@64.");
}

bool Watch::is_reached_by(const sim::Launch& launch) const {
  const auto holds = [&](const sim::BufferBinding* memory) {
    return memory != nullptr &&
           at_.offset - reinterpret_cast<std::uint64_t>(memory->host) < memory->size;
  };
  return (at_.space == Space::global || at_.space == Space::constant) &&
         (std::ranges::any_of(launch.arguments,
                              [&](const sim::Argument& each) { return holds(memory_of(each)); }) ||
          std::ranges::any_of(launch.other_memory,
                              [&](const sim::BufferBinding& each) { return holds(&each); }));
}

const std::string& Watch::refresh(const GroupReplay& group) {
  const bool is_private = at_.space == Space::private_;
  return value_ = text_of(*types_, term_, group.lane(is_private ? wave_ : 0, lane_));
}

std::optional<Watch::Write> Watch::after_step(const GroupReplay& group, unsigned wave) {
  Mask lanes = group.writers(at_, (*types_)[term_.type].bytes);
  if (at_.space == Space::private_) lanes &= wave == wave_ ? Mask{1} << lane_ : 0;
  if (lanes == 0) return std::nullopt;
  Write write{lanes, value_};
  write.after = refresh(group);
  return write;
}

}  // namespace clscope::runtime::debug
