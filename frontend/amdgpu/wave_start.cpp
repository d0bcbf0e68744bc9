// The order of the registers is that of "Initial Kernel Execution State" in LLVM's AMDGPUUsage.
#include "frontend/amdgpu/wave_start.h"

#include "program/location.h"

namespace clscope::frontend {

program::WaveStart wave_start_of(const KernelDescriptor& descriptor, unsigned generation) {
  const auto field = [&](const std::string& name) {
    const auto found = descriptor.find(name);
    return found != descriptor.end() ? found->second : 0;
  };
  std::uint32_t next = 0;
  const auto take = [&](const std::string& name, std::uint32_t count) {
    return field(name) != 0 ? (next += count) - count : program::kNone;
  };
  program::WaveStart start;
  start.scratch_descriptor = take("user_sgpr_private_segment_buffer", 4);
  start.dispatch_packet = take("user_sgpr_dispatch_ptr", 2);
  take("user_sgpr_queue_ptr", 2);
  start.arguments = take("user_sgpr_kernarg_segment_ptr", 2);
  next = field("user_sgpr_count");
  for (std::uint32_t axis = 0; axis < 3; ++axis) {
    start.group_id.at(axis).number =
        take(std::string("system_sgpr_workgroup_id_") + "xyz"[axis], 1);
    if (axis > field("system_vgpr_workitem_id")) continue;
    start.local_id.at(axis) =
        generation >= 11 ? program::StartField{0, 10 * axis} : program::StartField{axis};
  }
  if (generation >= 12) {
    constexpr std::uint32_t kFirst = program::scalar_register::kTrapTemporaries;
    const bool has_z = start.group_id[2].number != program::kNone;
    start.group_id = {{{kFirst + 9}, {kFirst + 7}, {has_z ? kFirst + 7 : program::kNone, 16}}};
  }
  start.flushes_subnormals = field("float_denorm_mode_32") == 0;
  return start;
}

}  // namespace clscope::frontend
