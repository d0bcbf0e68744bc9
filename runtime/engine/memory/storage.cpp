#include "runtime/engine/memory/storage.h"

#include <sys/mman.h>

#include <boost/align/align_up.hpp>
#include <cstdlib>

#include "runtime/engine/error.h"

namespace clscope::runtime {
namespace {

using boost::alignment::align_up;

// Large blocks are mapped, so that pages which nothing touches cost no memory.
constexpr std::size_t kSmallestMapping = std::size_t{128} << 10;
constexpr std::size_t kHugePage = std::size_t{2} << 20;

}  // namespace

bool PinnedRanges::contains(const std::byte* pointer) const {
  const auto after = sizes_.upper_bound(pointer);
  return after != sizes_.begin() && pointer < std::prev(after)->first + std::prev(after)->second;
}

Storage::Storage(AddressSpace& addresses, std::size_t size, Device& charged, void* borrowed)
    : size_(size),
      range_(addresses, size),
      charged_(&charged),
      data_(static_cast<std::byte*>(borrowed)) {
  if (borrowed == nullptr) allocate_zeros();
  charged.allocated_bytes += size;
}

Storage::Storage(AddressSpace& addresses, std::size_t size, PinnedRanges& pinned, void* borrowed)
    : size_(size),
      range_(addresses, size),
      pinned_(&pinned),
      data_(static_cast<std::byte*>(borrowed)) {
  if (borrowed == nullptr) allocate_zeros();
  pinned.add(data_, size);
}

Storage::~Storage() {
  if (charged_ != nullptr) charged_->allocated_bytes -= size_;
  if (pinned_ != nullptr) pinned_->remove(data_);
  if (mapped_bytes_ > 0) {
    munmap(allocation_, mapped_bytes_);
  } else {
    std::free(allocation_);
  }
}

void Storage::allocate_zeros() {
  if (size_ < kSmallestMapping) {
    allocation_ = std::calloc(1, size_ + kAlignment);
    ensure(allocation_ != nullptr, Failure::out_of_host_memory, "the host has run out of memory");
    data_ = static_cast<std::byte*>(align_up(allocation_, kAlignment));
    return;
  }
  const bool huge = size_ >= kHugePage;
  mapped_bytes_ = huge ? align_up(size_, kHugePage) + kHugePage : size_;
  allocation_ = mmap(nullptr, mapped_bytes_, PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  ensure(allocation_ != MAP_FAILED, Failure::allocation_failure,
         "the host cannot provide the {} bytes that stand for this video memory", size_);
  data_ = static_cast<std::byte*>(align_up(allocation_, huge ? kHugePage : kAlignment));
  if (huge) madvise(data_, align_up(size_, kHugePage), MADV_HUGEPAGE);
}

}  // namespace clscope::runtime
