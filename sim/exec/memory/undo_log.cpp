#include "sim/exec/memory/undo_log.h"

#include <algorithm>
#include <atomic>
#include <cstring>

#include "sim/exec/launch/loaded_state.h"

namespace clscope::sim {

BufferBinding variables_of(const LoadedProgram& program) {
  return {program.state().memory.data(), program.state().memory.size()};
}

void UndoLog::cover(const Launch& launch, std::vector<BufferBinding> more) {
  forget();
  for (const Argument& argument : launch.arguments) {
    if (const BufferBinding* memory = memory_of(argument)) more.push_back(*memory);
  }
  more.insert(more.end(), launch.other_memory.begin(), launch.other_memory.end());
  more.push_back(launch.device_queue);
  std::ranges::sort(more, {}, &BufferBinding::host);
  spans_.clear();
  for (const BufferBinding& memory : more) {
    if (memory.size == 0) continue;
    const auto start = reinterpret_cast<std::uint64_t>(memory.host);
    if (spans_.empty() || start >= spans_.back().end) spans_.push_back({start});
    Span& span = spans_.back();
    span.end = std::max(span.end, start + memory.size);
    span.is_fine_grained |= memory.in_host_memory && !memory.is_coarse_grained;
  }
  for (Span& span : spans_) {
    span.places.reset(static_cast<std::uint32_t*>(
        std::calloc((span.end - span.start) / kPageBytes + 1, sizeof(std::uint32_t))));
    if (!span.places) throw std::bad_alloc();
  }
}

const UndoLog::Span* UndoLog::span_of(std::uint64_t address) const {
  const auto found = std::ranges::upper_bound(spans_, address, {}, &Span::end);
  return found != spans_.end() && found->start <= address ? &*found : nullptr;
}

void UndoLog::save(std::uint64_t address, std::uint64_t bytes) {
  const Span* span = span_of(address);
  if (span == nullptr) return;
  const std::uint64_t end = std::min(address + bytes, span->end) - span->start;
  for (std::uint64_t first = address - span->start; first < end;) {
    const std::uint64_t next = std::min(end, (first / kPageBytes + 1) * kPageBytes);
    if (span->is_fine_grained ||
        std::atomic_ref(span->places[first / kPageBytes]).load(std::memory_order_acquire) == 0)
      save_page(*span, first, next);
    first = next;
  }
}

// `first` and `end` are offsets in the span, within one page.
void UndoLog::save_page(const Span& span, std::uint64_t first, std::uint64_t end) {
  const std::scoped_lock lock(mutex_);
  const std::uint64_t start = first / kPageBytes * kPageBytes;
  std::uint32_t& place = span.places[first / kPageBytes];
  const std::size_t size = std::min(kPageBytes, span.end - span.start - start);
  if (outer_ != nullptr) {
    outer_->save(span.start + (span.is_fine_grained ? first : start),
                 span.is_fine_grained ? end - first : size);
  }
  if (place == 0) {
    if (used_ == pages_.size()) pages_.emplace_back();
    Page& page = pages_[used_++];
    page.place = &place;
    page.origin = reinterpret_cast<std::byte*>(span.start + start);
    page.size = size;
    page.is_saved.assign(span.is_fine_grained ? size : 0, false);
    if (!span.is_fine_grained) std::memcpy(page.bytes.data(), page.origin, size);
    std::atomic_ref(place).store(used_, std::memory_order_release);
  }
  Page& page = pages_[place - 1];
  for (std::uint64_t at = first - start; span.is_fine_grained && at < end - start; ++at) {
    if (!page.is_saved[at]) page.bytes[at] = page.origin[at];
    page.is_saved[at] = true;
  }
}

void UndoLog::restore() {
  for (std::size_t index = 0; index < used_; ++index) {
    const Page& page = pages_[index];
    if (page.is_saved.empty()) std::memcpy(page.origin, page.bytes.data(), page.size);
    for (std::size_t at = 0; at < page.is_saved.size(); ++at) {
      if (page.is_saved[at]) page.origin[at] = page.bytes[at];
    }
  }
  forget();
}

void UndoLog::forget() {
  for (; used_ > 0; --used_) *pages_[used_ - 1].place = 0;
}

const std::byte* UndoLog::original(const std::byte* address) const {
  const Span* span = span_of(reinterpret_cast<std::uint64_t>(address));
  if (span == nullptr) return address;
  const std::uint64_t offset = reinterpret_cast<std::uint64_t>(address) - span->start;
  const std::uint32_t place = span->places[offset / kPageBytes];
  if (place == 0) return address;
  const Page& page = pages_[place - 1];
  const std::uint64_t at = offset % kPageBytes;
  return page.is_saved.empty() || page.is_saved[at] ? &page.bytes[at] : address;
}

}  // namespace clscope::sim
