// What --check remembers of a Storage: which bytes have been written, which are mapped, and which
// recent commands have touched. Addresses are the host's.
#pragma once

#include <deque>

#include "runtime/engine/checks/command_order.h"
#include "sim/checks/footprint.h"

namespace clscope::runtime {

struct BufferHistory {
  // What one command, or one line of a launch, did.
  struct Use {
    std::uint64_t command = 0;
    CommandKind command_kind = CommandKind::launch;
    std::shared_ptr<const KernelLaunch> launch;  // Only what an error says of it is filled in.
    sim::Footprint footprint;
    std::uint64_t known_later = 0;  // For CommandOrder::precedes().
  };
  struct Map {
    const std::byte* pointer = nullptr;
    bool for_writing = false;
    std::shared_ptr<support::ByteSet> bytes;
  };

  // Made when it is first needed.
  static BufferHistory& of(Storage& storage);

  // The uses that nothing orders before this command.
  std::vector<const Use*> unordered_with(std::uint64_t command, const CommandOrder& order);
  void add(Use use, const CommandOrder& order);

  std::unique_ptr<support::ByteSet> written;  // Null once all of it counts as written.
  std::vector<Map> maps;
  std::deque<Use> uses;
};

// Such as "the write at line 4 in launch 2 of 'fill'", or "the read by copy command 3".
std::string describe(const BufferHistory::Use& use);

}  // namespace clscope::runtime
