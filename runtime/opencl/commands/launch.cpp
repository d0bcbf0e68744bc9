// clEnqueueNDRangeKernel and clEnqueueTask. The engine checks the launch against the card.
#include <algorithm>

#include "runtime/opencl/commands/queue.h"
#include "runtime/opencl/entry.h"
#include "runtime/opencl/platform/platform.h"
#include "runtime/opencl/program/kernel.h"

namespace clscope::runtime::opencl {
namespace {

using std::size_t;

NdRange range_of(cl_uint dimensions, const size_t* offset, const size_t* global,
                 const size_t* local) {
  require(dimensions >= 1 && dimensions <= 3, CL_INVALID_WORK_DIMENSION,
          "a launch has 1 to 3 dimensions, not {}", dimensions);
  require(global != nullptr, CL_INVALID_GLOBAL_WORK_SIZE, "the global size is null");
  NdRange range{.dimensions = dimensions};
  std::copy_n(global, dimensions, range.global.begin());
  if (local != nullptr) std::copy_n(local, dimensions, range.group.emplace().begin());
  if (offset != nullptr) std::copy_n(offset, dimensions, range.offset.begin());
  return range;
}

template <cl_command_type type>
void enqueue_kernel(cl_command_queue queue_handle, cl_kernel handle, cl_uint dimensions,
                    const size_t* offset, const size_t* global, const size_t* local, cl_uint count,
                    const cl_event* list, cl_event* out) {
  const Ref<ApiQueue> queue = ApiQueue::from(queue_handle);
  const Ref<Kernel> kernel = Kernel::from(handle);
  require(kernel->program->context == queue->context, CL_INVALID_CONTEXT,
          "the kernel and the queue belong to different contexts");
  const Device& device = queue->device;
  Context& context = *queue->context;
  Kernel::OnDevice built = kernel->on(device, CL_INVALID_PROGRAM_EXECUTABLE);
  const LaunchRequest request{
      .executable = std::move(built.executable),
      .kernel = built.index,
      .range = range_of(dimensions, offset, global, local),
      .arguments = kernel->arguments,
      .svm = has_opencl_2(device) ? &context.svm : nullptr,
      .has_default_queue = !context.default_device_queues[&device].expired()};
  queue->enqueue(type, engine().launch_command(device, request), {count, list, out});
}

void enqueue_task(cl_command_queue queue, cl_kernel kernel, cl_uint count, const cl_event* list,
                  cl_event* out) {
  const size_t one = 1;
  enqueue_kernel<CL_COMMAND_TASK>(queue, kernel, 1, nullptr, &one, &one, count, list, out);
}

}  // namespace

void add_launch_entries(cl_icd_dispatch& table) {
  CLSCOPE_ENTRY(clEnqueueNDRangeKernel, enqueue_kernel<CL_COMMAND_NDRANGE_KERNEL>);
  CLSCOPE_ENTRY(clEnqueueTask, enqueue_task);
}

}  // namespace clscope::runtime::opencl
