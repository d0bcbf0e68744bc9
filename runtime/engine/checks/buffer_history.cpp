#include "runtime/engine/checks/buffer_history.h"

#include <fmt/core.h>

namespace clscope::runtime {

BufferHistory& BufferHistory::of(Storage& storage) {
  if (!storage.history) {
    storage.history = std::make_shared<BufferHistory>();
    if (storage.starts_unwritten) storage.history->written = std::make_unique<support::ByteSet>();
  }
  BufferHistory& history = *storage.history;
  if (history.written && history.written->size() >= storage.size()) history.written.reset();
  return history;
}

std::vector<const BufferHistory::Use*> BufferHistory::unordered_with(std::uint64_t command,
                                                                     const CommandOrder& order) {
  std::erase_if(uses, [&](const Use& use) { return order.is_past(use.command); });
  std::vector<const Use*> found;
  for (Use& use : uses) {
    if (!order.precedes(use.command, command, use.known_later)) found.push_back(&use);
  }
  return found;
}

void BufferHistory::add(Use use, const CommandOrder& order) {
  constexpr std::size_t kMostUses = 256;
  // Whatever races with an earlier use that this one follows and covers, races with this one too.
  std::erase_if(uses, [&](Use& earlier) {
    const sim::Footprint& now = use.footprint;
    return earlier.command != use.command &&
           (now.kind == earlier.footprint.kind || now.kind == program::AccessKind::store) &&
           order.precedes(earlier.command, use.command, earlier.known_later) &&
           now.bytes->covers(*earlier.footprint.bytes);
  });
  if (uses.size() == kMostUses) uses.pop_front();
  uses.push_back(std::move(use));
}

std::string describe(const BufferHistory::Use& use) {
  const sim::Footprint& footprint = use.footprint;
  if (!use.launch) {
    return fmt::format("the {} by {} command {}", sim::noun_of(footprint.kind),
                       name_of(use.command_kind), use.command);
  }
  return fmt::format("the {} at {} in launch {} of '{}'", sim::noun_of(footprint.kind),
                     footprint.sites->name_of(footprint.site), use.launch->number,
                     use.launch->kernel().name);
}

}  // namespace clscope::runtime
