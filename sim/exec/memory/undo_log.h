// Keeps what a launch overwrites, so that memory can be put back and the launch run again. It
// copies a page when that is first written, so its cost follows the launch and not its buffers.
#pragma once

#include <cstdlib>
#include <deque>
#include <memory>
#include <mutex>
#include <vector>

#include "sim/exec/launch/launch.h"

namespace clscope::sim {

class UndoLog {
 public:
  // What this log saves, `outer` saves too.
  explicit UndoLog(UndoLog* outer = nullptr) : outer_(outer) {}

  // Starts afresh, for the launch's buffers and images, and for `more`. Writes to other memory are
  // not undone.
  void cover(const Launch& launch, std::vector<BufferBinding> more = {});
  // Call it before the bytes are written. It is safe for several threads.
  void save(std::uint64_t address, std::uint64_t bytes);
  // Both make the memory as it is afterwards the state to come back to.
  void restore();
  void forget();
  // Where a byte is as restore() would leave it.
  const std::byte* original(const std::byte* address) const;

 private:
  static constexpr std::uint64_t kPageBytes = 1 << 14;

  struct Span {
    std::uint64_t start = 0;
    std::uint64_t end = 0;
    // The host may be writing beside the launch, so only the very bytes may be put back.
    bool is_fine_grained = false;
    // For each page, 0 or its place in `pages_` plus 1. calloc() makes the unused ones free.
    std::unique_ptr<std::uint32_t[], decltype(&std::free)> places{nullptr, std::free};
  };
  struct Page {
    std::uint32_t* place = nullptr;
    std::byte* origin = nullptr;
    std::size_t size = 0;
    std::vector<bool> is_saved;  // By byte, in fine-grained memory; otherwise empty.
    std::array<std::byte, kPageBytes> bytes;
  };

  const Span* span_of(std::uint64_t address) const;
  void save_page(const Span& span, std::uint64_t first, std::uint64_t end);

  UndoLog* outer_;
  std::vector<Span> spans_;  // By rising address.
  std::mutex mutex_;
  std::deque<Page> pages_;  // Those from `used_` on are kept for reuse.
  std::size_t used_ = 0;
};

// The program's variables, for UndoLog::cover().
BufferBinding variables_of(const LoadedProgram& program);

}  // namespace clscope::sim
