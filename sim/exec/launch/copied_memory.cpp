#include "sim/exec/launch/copied_memory.h"

#include <algorithm>

namespace clscope::sim {
namespace {

constexpr std::uint64_t kAlignment = 128;
// After each copy, so that an access just beyond one does not land in another.
constexpr std::uint64_t kGapBytes = 4096;

}  // namespace

std::vector<AlignedBytes> move_to_copied_memory(Launch& launch) {
  std::vector<BufferBinding*> bindings = {&launch.device_queue};
  for (Argument& argument : launch.arguments) bindings.push_back(memory_of(argument));
  std::erase_if(bindings, [](auto* each) { return each == nullptr || each->host == nullptr; });
  std::ranges::sort(bindings, {}, &BufferBinding::host);
  std::vector<AlignedBytes> copies;
  for (auto first = bindings.begin(); first != bindings.end();) {
    const std::byte* start = (*first)->host;
    const std::byte* end = start + (*first)->size;
    auto last = first + 1;
    for (; last != bindings.end() && (*last)->host < end; ++last)
      end = std::max<const std::byte*>(end, (*last)->host + (*last)->size);
    const std::uint64_t skew = (*first)->device_address % kAlignment;
    std::byte* copy = copies.emplace_back(skew + (end - start) + kGapBytes).data() + skew;
    std::copy(start, end, copy);
    for (; first != last; ++first) (*first)->host = copy + ((*first)->host - start);
  }
  return copies;
}

}  // namespace clscope::sim
