// The entry points for pipes. A pipe is a memory object that holds a header, which kernels update,
// and then the packets.
#include "program/argument_block.h"
#include "runtime/opencl/entry.h"
#include "runtime/opencl/info_query.h"
#include "runtime/opencl/memory/memory.h"

namespace clscope::runtime::opencl {
namespace {

cl_mem create_pipe(cl_context context, cl_mem_flags flags, cl_uint packet_bytes, cl_uint packets,
                   const cl_pipe_properties* properties) {
  constexpr cl_mem_flags kFlags = CL_MEM_READ_WRITE | CL_MEM_HOST_NO_ACCESS;
  const auto pipe = std::make_shared<ApiMemory>();
  pipe->context = Context::from(context);
  const Device& device = pipe->context->require_opencl_2("pipes");
  require((flags & ~kFlags) == 0, CL_INVALID_VALUE,
          "a pipe takes only CL_MEM_READ_WRITE and CL_MEM_HOST_NO_ACCESS");
  require(properties == nullptr || *properties == 0, CL_INVALID_VALUE, "pipes have no properties");
  pipe->size = sizeof(program::PipeHeader) + std::size_t{packet_bytes} * packets;
  require(packet_bytes > 0 && packets > 0 && packet_bytes <= kMostPacketBytes &&
              pipe->size <= device.limits.allocation_bytes,
          CL_INVALID_PIPE_SIZE, "{} packets of {} bytes are empty, or exceed the {}'s limits",
          packets, packet_bytes, device.product());
  pipe->set_flags(flags == 0 ? kFlags : flags);
  pipe->pipe = {packet_bytes, packets};
  pipe->allocate(nullptr);
  new (pipe->data()) program::PipeHeader{.capacity = packets};
  return pipe->hand_out();
}

void get_pipe_info(cl_mem handle, cl_pipe_info name, std::size_t capacity, void* value,
                   std::size_t* size) {
  const Ref<ApiMemory> memory = ApiMemory::from(handle);
  require(memory->pipe.has_value(), CL_INVALID_MEM_OBJECT, "the memory object is not a pipe");
  const Answer answer{capacity, value, size};
  switch (name) {
    case CL_PIPE_PACKET_SIZE: return answer.as<cl_uint>(memory->pipe->packet_bytes);
    case CL_PIPE_MAX_PACKETS: return answer.as<cl_uint>(memory->pipe->packets);
    default: reject_query(name);
  }
}

}  // namespace

void add_pipe_entries(cl_icd_dispatch& table) {
  CLSCOPE_ENTRY(clCreatePipe, create_pipe);
  CLSCOPE_ENTRY(clGetPipeInfo, get_pipe_info);
}

}  // namespace clscope::runtime::opencl
