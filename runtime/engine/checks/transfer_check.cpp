#include "runtime/engine/checks/transfer_check.h"

#include <fmt/core.h>

namespace clscope::runtime {
namespace {

using program::AccessKind;
using Action = Touch::Action;

std::uint64_t address_of(const std::byte* pointer) {
  return reinterpret_cast<std::uint64_t>(pointer);
}

std::shared_ptr<support::ByteSet> bytes_of(const Box& box) {
  auto bytes = std::make_shared<support::ByteSet>();
  for (std::size_t z = 0; z < box.size[2]; ++z) {
    for (std::size_t y = 0; y < box.size[1]; ++y)
      bytes->add(address_of(box.row(y, z)), box.size[0]);
  }
  return bytes;
}

// A byte that is copied from one that nothing has written stays unwritten. `source` may be null.
void mark_written(const Box& target, const Box* source) {
  support::ByteSet* written = BufferHistory::of(*target.memory->storage).written.get();
  if (written == nullptr) return;
  const support::ByteSet* valid = nullptr;
  if (source != nullptr && source->memory)
    valid = BufferHistory::of(*source->memory->storage).written.get();
  for (std::size_t z = 0; z < target.size[2]; ++z) {
    for (std::size_t y = 0; y < target.size[1]; ++y) {
      const std::uint64_t row = address_of(target.row(y, z));
      if (valid == nullptr) {
        written->add(row, target.size[0]);
      } else {
        written->add_from(*valid, address_of(source->row(y, z)), row, target.size[0]);
      }
    }
  }
}

class TransferCheck {
 public:
  TransferCheck(const Event& event, const CommandOrder& order) : event_(event), order_(order) {}

  void check(const Touch& touch, const Box* source) {
    BufferHistory& history = BufferHistory::of(*touch.box.memory->storage);
    BufferHistory::Use use{event_.number, event_.command.kind};
    bool writes = touch.action == Action::write || touch.action == Action::map_for_writing;
    if (touch.action == Action::unmap) {
      const auto map =
          std::ranges::find(history.maps, touch.box.start, &BufferHistory::Map::pointer);
      if (map == history.maps.end()) return;
      writes = map->for_writing;
      use.footprint.bytes = map->bytes;
      history.maps.erase(map);
    } else {
      use.footprint.bytes = bytes_of(touch.box);
      if (writes) mark_written(touch.box, source);
    }
    use.footprint.kind = writes ? AccessKind::store : AccessKind::load;
    const bool is_map =
        touch.action == Action::map_for_reading || touch.action == Action::map_for_writing;
    // A launch that used the bytes while they were mapped has been reported for that.
    if (touch.action != Action::unmap) {
      find_maps(history, use, touch.box);
      find_races(history, use);
    }
    if (is_map) history.maps.push_back({touch.box.start, writes, use.footprint.bytes});
    history.add(std::move(use), order_);
  }

  std::vector<TransferError> errors;

 private:
  void add_error(sim::ErrorKind kind, std::string message) {
    errors.push_back({{.kind = kind, .message = std::move(message), .has_work_item = false}});
  }

  void find_maps(const BufferHistory& history, const BufferHistory::Use& use, const Box& box) {
    for (const BufferHistory::Map& map : history.maps) {
      if ((!map.for_writing && use.footprint.kind == AccessKind::load) ||
          !map.bytes->intersects(*use.footprint.bytes))
        continue;
      return add_error(
          sim::ErrorKind::mapped,
          fmt::format("{} command {} is for {} bytes from byte {} of a buffer of {} bytes, and the "
                      "host still has some of them mapped for {}",
                      name_of(use.command_kind), use.command, box.bytes(),
                      box.start - box.memory->data(), box.memory->size,
                      map.for_writing ? "writing" : "reading"));
    }
  }

  void find_races(BufferHistory& history, const BufferHistory::Use& use) {
    for (const BufferHistory::Use* other : history.unordered_with(use.command, order_)) {
      const sim::Footprint& theirs = other->footprint;
      if (!sim::conflict(theirs.kind, use.footprint.kind) ||
          !theirs.bytes->intersects(*use.footprint.bytes))
        continue;
      add_error(sim::ErrorKind::race,
                fmt::format("data race{}: no event orders {} and {}",
                            theirs.variable.empty() ? "" : " on '" + theirs.variable + "'",
                            describe(*other), describe(use)));
      if (!other->launch) continue;
      auto& [error, launch] = errors.back();
      launch = other->launch;
      const program::SourcePosition position = theirs.sites->position_of(theirs.site);
      error.kernel = launch->kernel().name;
      error.line = position.line;
      error.stack = position.stack;
      error.variable = theirs.variable;
    }
  }

  const Event& event_;
  const CommandOrder& order_;
};

}  // namespace

std::vector<TransferError> check_transfer(const Event& event, const CommandOrder& order) {
  TransferCheck check(event, order);
  const std::vector<Touch>& touches = event.command.touches;
  for (const Touch& touch : touches) {
    // The host may use shared virtual memory with no map at all.
    const bool is_transfer = touch.action == Action::read || touch.action == Action::write;
    if (touch.box.memory && (is_transfer || touch.box.memory->buffer_binding().is_coarse_grained))
      check.check(touch, &touch != &touches.front() ? &touches.front().box : nullptr);
  }
  return std::move(check.errors);
}

}  // namespace clscope::runtime
