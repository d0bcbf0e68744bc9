#include "sim/exec/launch/copied_memory.h"

#include <algorithm>

namespace clscope::sim {
namespace {

constexpr std::uint64_t kAlignment = 128;

}  // namespace

void move_to_copied_memory(Launch& launch, const Copier& copy_of) {
  std::vector<BufferBinding*> bindings = {&launch.device_queue};
  for (Argument& argument : launch.arguments) bindings.push_back(memory_of(argument));
  std::erase_if(bindings, [](auto* each) { return each == nullptr || each->host == nullptr; });
  std::ranges::sort(bindings, {}, &BufferBinding::host);
  for (auto first = bindings.begin(); first != bindings.end();) {
    const std::byte* start = (*first)->host;
    const std::byte* end = start + (*first)->size;
    auto last = first + 1;
    for (; last != bindings.end() && (*last)->host < end; ++last)
      end = std::max<const std::byte*>(end, (*last)->host + (*last)->size);
    std::byte* copy = copy_of({start, end}, (*first)->device_address % kAlignment);
    for (; first != last; ++first) (*first)->host = copy + ((*first)->host - start);
  }
}

}  // namespace clscope::sim
