// The bytes behind a memory object. They always lie in the host's memory, whether they stand for
// video memory or for pinned host memory; the difference is in what accesses and copies cost.
#pragma once

#include <cstddef>
#include <map>

#include "runtime/engine/device.h"
#include "runtime/engine/memory/address_space.h"
#include "runtime/engine/memory/residency.h"
#include "runtime/engine/ref.h"

namespace clscope::runtime {

struct BufferHistory;
struct Event;
struct Taint;

// The host memory that is pinned, which a DMA engine can reach without a staging copy.
class PinnedRanges {
 public:
  void add(const std::byte* start, std::size_t size) { sizes_[start] = size; }
  void remove(const std::byte* start) { sizes_.erase(start); }
  bool contains(const std::byte* pointer) const;

 private:
  std::map<const std::byte*, std::size_t> sizes_;  // By start.
};

// Engine::allocate_video_memory() and Engine::allocate_host_memory() make these.
class Storage {
 public:
  static constexpr std::size_t kAlignment = 256;

  // In both, `borrowed` is the host's own memory to hold the bytes, or null.
  // Video memory, which counts against the capacity of `charged`.
  Storage(AddressSpace& addresses, std::size_t size, Device& charged, void* borrowed);
  // Pinned host memory.
  Storage(AddressSpace& addresses, std::size_t size, PinnedRanges& pinned, void* borrowed);
  ~Storage();
  Storage(const Storage&) = delete;
  Storage& operator=(const Storage&) = delete;

  std::byte* data() const { return data_; }
  std::size_t size() const { return size_; }
  std::uint64_t device_address() const { return range_.address(); }
  // If so, kernels reach it over the bus, and it never migrates.
  bool in_host_memory() const { return pinned_ != nullptr; }

  Residency residency;
  Ref<Event> last_migration;  // Commands that use the storage must not start before it ends.
  Ref<Taint> taint;           // Set if its contents come from a command that failed.
  // For --check. A buffer that was given no data is undefined on a card, although it is zero here.
  bool starts_unwritten = false;
  std::shared_ptr<BufferHistory> history;
  // The Backlog's: how often unfinished commands refer to it, and whether it counts there.
  std::size_t unfinished_uses = 0;
  bool is_in_backlog = false;

 private:
  void allocate_zeros();

  std::size_t size_;
  AddressRange range_;
  Device* charged_ = nullptr;
  PinnedRanges* pinned_ = nullptr;
  std::byte* data_ = nullptr;
  void* allocation_ = nullptr;
  std::size_t mapped_bytes_ = 0;  // 0 unless the allocation came from mmap().
};

}  // namespace clscope::runtime
