#include "runtime/engine/scheduler/taint.h"

#include <utility>

namespace clscope::runtime {

void inherit_taint(Event& event) {
  if (std::exchange(event.has_inherited_taint, true)) return;
  for (const StorageUse& use : event.command.uses) {
    const Ref<Taint>& taint = use.storage->taint;
    if (use.needs_contents && taint && event.number <= taint->last_affected) event.taint = taint;
  }
  for (const StorageUse& use : event.command.uses) {
    if (use.writes && !use.needs_contents) use.storage->taint.reset();
  }
}

// A transfer that writes no memory object gives its bytes to the host.
bool shows_taint_to_host(const Event& event) {
  const Command& command = event.command;
  return event.taint && !command.launch && command.kind != CommandKind::migrate &&
         !command.uses.empty() && std::ranges::none_of(command.uses, &StorageUse::writes);
}

void spread_taint(Event& event) {
  if (event.status == Status::failed && event.device != nullptr)
    event.taint = std::make_shared<Taint>();
  if (!event.taint) return;
  for (const StorageUse& use : event.command.uses) {
    if (use.writes) use.storage->taint = event.taint;
  }
}

}  // namespace clscope::runtime
