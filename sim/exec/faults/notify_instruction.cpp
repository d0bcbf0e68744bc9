// Turns a `notify` instruction that has fired into a kernel error, or passes it to the observer.
#include <fmt/args.h>
#include <fmt/format.h>

#include <bit>
#include <cmath>
#include <cstring>

#include "sim/exec/launch/launch_state.h"
#include "sim/exec/memory/access_log.h"
#include "sim/exec/memory/slow_path.h"

namespace clscope::sim {
namespace {

using program::Notice;
using program::Type;

std::string text_of(std::uint64_t bits, Type type) {
  switch (type) {
    case Type::f32:
      return fmt::format("{}", std::bit_cast<float>(static_cast<std::uint32_t>(bits)));
    case Type::f64: return fmt::format("{}", std::bit_cast<double>(bits));
    case Type::i64: return fmt::format("{}", static_cast<std::int64_t>(bits));
    default: return fmt::format("{}", static_cast<std::int32_t>(bits));
  }
}

// The operation with the lane's values, from value `first` on.
std::string operation_of(const Notified& notified, unsigned first, unsigned lane) {
  fmt::dynamic_format_arg_store<fmt::format_context> operands;
  for (unsigned index = first; index < notified.what.types.size(); ++index)
    operands.push_back(text_of(notified.value(index, lane), notified.what.types[index]));
  return fmt::vformat(notified.what.text, operands);
}

std::string describe(const Notified& notified, unsigned lane) {
  if (notified.what.notice == Notice::missing_return)
    return fmt::format("'{}' ends without `return`, so its result is uninitialised",
                       notified.what.text);
  if (notified.what.notice == Notice::division_by_zero)
    return "integer division by zero: " + operation_of(notified, 0, lane);
  const bool is_nan = text_of(notified.value(0, lane), notified.what.types[0]).ends_with("nan");
  return fmt::format("{} is made from finite values by {}", is_nan ? "a NaN" : "an infinity",
                     operation_of(notified, 1, lane));
}

}  // namespace

std::uint64_t Notified::value(unsigned index, unsigned lane) const {
  const std::size_t bytes = width_of(what.types[index]) == program::Width::b64 ? 8 : 4;
  std::uint64_t bits = 0;
  std::memcpy(&bits, wave.registers + slots[index] + lane * bytes, bytes);
  return bits;
}

void notify_lanes(const Step& step, Wave& wave, Mask lanes) {
  LaunchState& launch = *wave.launch;
  const Notified notified{launch.kernel.notifications[step.b], wave, lanes, step.choices};
  ErrorKind kind = ErrorKind::uninitialized;
  switch (notified.what.notice) {
    case Notice::not_finite: kind = ErrorKind::nan; break;
    case Notice::division_by_zero: kind = ErrorKind::division_by_zero; break;
    case Notice::missing_return: break;
    default:
      if (wave.log != nullptr && wave.log->observer != nullptr)
        wave.log->observer->on_notice(notified);
      return;
  }
  const unsigned lane = std::countr_zero(lanes);
  const WorkItem item = launch.work_item(wave, lane);
  launch.errors.add({kind, notified.what.site}, item, std::popcount(lanes), [&] {
    return fmt::format("{}, in work-item {}", describe(notified, lane), to_text(item));
  });
}

}  // namespace clscope::sim
