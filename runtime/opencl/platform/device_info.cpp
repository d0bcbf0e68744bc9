// clGetDeviceInfo: the queries of OpenCL 1.2, of 2.0 and its extensions, and AMD's.
#include <fmt/format.h>

#include "runtime/opencl/commands/peer.h"
#include "runtime/opencl/entry.h"
#include "runtime/opencl/info_query.h"
#include "runtime/opencl/platform/platform.h"

namespace clscope::runtime::opencl {
namespace {

constexpr cl_uint kAmdVendorId = 0x1002;
constexpr cl_uint kParameterBytes = 1024;
constexpr cl_uint kConstantArguments = 8;
constexpr cl_uint kSamplers = 16;

// Queries of extensions that Khronos's headers lack.
constexpr cl_device_info kCountersQuery = 0x4032;
constexpr cl_device_info kRealTimeQueuesQuery = 0x404D;     // The next code asks for their CUs.
constexpr cl_device_info kFloatAtomicsQuery = 0x4231;       // The next two are for double and half.
constexpr cl_bitfield kAddMinMaxAtomics = 0x6 | 0x6 << 16;  // In global and in local memory.
constexpr cl_device_fp_config kRoundings =
    CL_FP_ROUND_TO_NEAREST | CL_FP_ROUND_TO_ZERO | CL_FP_ROUND_TO_INF | CL_FP_INF_NAN;

cl_device_fp_config single_precision(const arch::Device& card) {
  const bool has_fma = !card.rules().instruction_set.is_vliw || card.vliw.has_fused_fma;
  // Before Vega, denormals cost speed, and the compiler flushes them.
  return kRoundings | (has_fma ? CL_FP_FMA : 0) | (card.gfxip_major >= 9 ? CL_FP_DENORM : 0) |
         (card.fp64_rate > 0 && card.opencl_version >= "1.2" ? CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT
                                                             : 0);
}

void answer_amd(const Device& device, cl_device_info name, const Answer& answer) {
  const arch::Device& card = device.card;
  const auto number = [&](cl_uint value) { answer.as<cl_uint>(value); };
  switch (name) {
    case CL_DEVICE_PREFERRED_WORK_GROUP_SIZE_AMD:
      return answer.as<std::size_t>(card.dispatch.max_group_size);
    case CL_DEVICE_MAX_WORK_GROUP_SIZE_AMD:
      return answer.as<std::size_t>(card.dispatch.max_required_group_size);
    case CL_DEVICE_PREFERRED_CONSTANT_BUFFER_SIZE_AMD: return answer.as<cl_ulong>(16384);
    case CL_DEVICE_PCIE_ID_AMD: return number(0);
    case CL_DEVICE_PROFILING_TIMER_OFFSET_AMD: return answer.as<cl_ulong>(0);
    case CL_DEVICE_TOPOLOGY_AMD: {
      cl_device_topology_amd place{};
      place.pcie.type = CL_DEVICE_TOPOLOGY_TYPE_PCIE_AMD;
      place.pcie.bus = static_cast<cl_char>(device.index + 1);
      return answer.as<cl_device_topology_amd>(place);
    }
    case CL_DEVICE_BOARD_NAME_AMD: return answer.text(card.product);
    case CL_DEVICE_GLOBAL_FREE_MEMORY_AMD: {
      std::vector<std::size_t> kib = {
          device.free_bytes() / 1024,
          std::min(device.free_bytes(), device.limits.allocation_bytes) / 1024};
      if (answer.destination != nullptr && answer.capacity < 2 * sizeof(std::size_t))
        kib.pop_back();
      return answer.list(kib);
    }
    case CL_DEVICE_SIMD_PER_COMPUTE_UNIT_AMD:
      return number(card.simd.per_cu * card.cus_per_group());
    case CL_DEVICE_SIMD_WIDTH_AMD: return number(card.simd.lanes);
    case CL_DEVICE_SIMD_INSTRUCTION_WIDTH_AMD:
      return number(card.lanes_per_cu() / (card.simd.lanes * card.simd.per_cu));
    case CL_DEVICE_WAVEFRONT_WIDTH_AMD: return number(card.wave_size);
    case CL_DEVICE_GLOBAL_MEM_CHANNELS_AMD: return number(card.memory.bus_bits / 32);
    case CL_DEVICE_GLOBAL_MEM_CHANNEL_BANKS_AMD: return number(card.memory.banks);
    case CL_DEVICE_GLOBAL_MEM_CHANNEL_BANK_WIDTH_AMD: return number(card.memory.interleave_bytes);
    case CL_DEVICE_LOCAL_MEM_SIZE_PER_COMPUTE_UNIT_AMD: return number(card.lds.size_kib * 1024);
    case CL_DEVICE_LOCAL_MEM_BANKS_AMD: return number(card.lds.banks);
    case CL_DEVICE_THREAD_TRACE_SUPPORTED_AMD: return number(0);
    case CL_DEVICE_GFXIP_MAJOR_AMD: return number(card.gfxip_major);
    case CL_DEVICE_GFXIP_MINOR_AMD: return number(card.gfxip_minor);
    case CL_DEVICE_AVAILABLE_ASYNC_QUEUES_AMD: return number(card.dispatch.compute_queues);
    case kRealTimeQueuesQuery:
    case kRealTimeQueuesQuery + 1: return number(0);
    case kPeerCountQuery: return number(peers_of(device).size());
    case kPeersQuery: return answer.list(peers_of(device));
    case kCountersQuery:
      return number(device.has_extension("cl_ext_atomic_counters_32") ? Limits::kCounters : 0);
    default: reject_query(name);
  }
}

void answer_opencl_2(const Device& device, cl_device_info name, const Answer& answer) {
  const auto number = [&](cl_uint value) { answer.as<cl_uint>(value); };
  const bool has_float_atomics = device.has_extension("cl_ext_float_atomics");
  switch (name) {
    case CL_DEVICE_SVM_CAPABILITIES:
      return answer.as<cl_device_svm_capabilities>(
          CL_DEVICE_SVM_COARSE_GRAIN_BUFFER | CL_DEVICE_SVM_FINE_GRAIN_BUFFER |
          CL_DEVICE_SVM_ATOMICS |
          (device.limits.has_system_svm ? CL_DEVICE_SVM_FINE_GRAIN_SYSTEM : 0));
    case CL_DEVICE_MAX_READ_WRITE_IMAGE_ARGS: return number(device.limits.write_images);
    case CL_DEVICE_IMAGE_PITCH_ALIGNMENT:
    case CL_DEVICE_IMAGE_BASE_ADDRESS_ALIGNMENT: return number(kImageAlignmentPixels);
    case CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE:
    case CL_DEVICE_GLOBAL_VARIABLE_PREFERRED_TOTAL_SIZE:
      return answer.as<std::size_t>(program::kMostGlobalVariableBytes);
    case CL_DEVICE_QUEUE_ON_DEVICE_PROPERTIES:
      return answer.as<cl_command_queue_properties>(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE |
                                                    CL_QUEUE_PROFILING_ENABLE);
    case CL_DEVICE_QUEUE_ON_DEVICE_PREFERRED_SIZE: return number(kPreferredDeviceQueueBytes);
    case CL_DEVICE_QUEUE_ON_DEVICE_MAX_SIZE: return number(sim::ChildLaunches::kQueueBytes);
    case CL_DEVICE_MAX_ON_DEVICE_QUEUES: return number(1);
    case CL_DEVICE_MAX_ON_DEVICE_EVENTS: return number(1024);
    case CL_DEVICE_MAX_PIPE_ARGS:
    case CL_DEVICE_PIPE_MAX_ACTIVE_RESERVATIONS: return number(16);
    case CL_DEVICE_PIPE_MAX_PACKET_SIZE: return number(kMostPacketBytes);
    case CL_DEVICE_PREFERRED_PLATFORM_ATOMIC_ALIGNMENT:
    case CL_DEVICE_PREFERRED_GLOBAL_ATOMIC_ALIGNMENT:
    case CL_DEVICE_PREFERRED_LOCAL_ATOMIC_ALIGNMENT: return number(0);
    case kFloatAtomicsQuery:
      return answer.as<cl_bitfield>(has_float_atomics ? kAddMinMaxAtomics : 0);
    case kFloatAtomicsQuery + 1:
      return answer.as<cl_bitfield>(
          has_float_atomics && device.has_extension("cl_khr_fp64") ? kAddMinMaxAtomics : 0);
    case kFloatAtomicsQuery + 2: return answer.as<cl_bitfield>(0);
    default: return answer_amd(device, name, answer);
  }
}

void get_device_info(cl_device_id handle, cl_device_info name, std::size_t capacity, void* value,
                     std::size_t* size_out) {
  const Device& device = device_from(handle);
  const arch::Device& card = device.card;
  const Limits& limits = device.limits;
  const Answer answer{capacity, value, size_out};
  const auto number = [&](cl_uint count) { answer.as<cl_uint>(count); };
  const auto size = [&](std::size_t count) { answer.as<std::size_t>(count); };
  const auto with_images = [&](cl_uint count) { number(limits.has_images ? count : 0); };
  const auto if_extension = [&](const char* extension, cl_uint answer_with) {
    return device.has_extension(extension) ? answer_with : 0;
  };
  const auto vector_width = [&](cl_uint element_bytes) {
    return std::max<cl_uint>(1, card.rules().driver.native_vector_bytes / element_bytes);
  };
  const bool has_cache = card.rules().driver.reports_global_cache;
  const unsigned version = device.target.opencl_version;
  switch (name) {
    case CL_DEVICE_TYPE: return answer.as<cl_device_type>(CL_DEVICE_TYPE_GPU);
    case CL_DEVICE_NAME: return answer.text(card.cl_device_name);
    case CL_DEVICE_VENDOR: return answer.text("Advanced Micro Devices, Inc.");
    case CL_DEVICE_VENDOR_ID: return number(kAmdVendorId);
    case CL_DRIVER_VERSION: return answer.text(device.identity.driver_version);
    case CL_DEVICE_PROFILE: return answer.text("FULL_PROFILE");
    case CL_DEVICE_VERSION:
      return answer.text(version_text("OpenCL", version) + " " + device.identity.release);
    case CL_DEVICE_OPENCL_C_VERSION: return answer.text(version_text("OpenCL C", version) + " ");
    case CL_DEVICE_EXTENSIONS:
      return answer.text(fmt::format("{}", fmt::join(device.identity.extensions, " ")));
    case CL_DEVICE_BUILT_IN_KERNELS: return answer.text("");
    case CL_DEVICE_PLATFORM: return answer.as<cl_platform_id>(platform().handle());

    case CL_DEVICE_MAX_COMPUTE_UNITS: return number(card.group_processors());
    case CL_DEVICE_MAX_CLOCK_FREQUENCY: return number(card.clock_mhz);
    case CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS: return number(3);
    case CL_DEVICE_MAX_WORK_GROUP_SIZE: return size(card.dispatch.max_group_size);
    case CL_DEVICE_MAX_WORK_ITEM_SIZES:
      return answer.list(std::vector<std::size_t>(3, card.dispatch.max_required_group_size));

    case CL_DEVICE_PREFERRED_VECTOR_WIDTH_CHAR:
    case CL_DEVICE_NATIVE_VECTOR_WIDTH_CHAR: return number(vector_width(1));
    case CL_DEVICE_PREFERRED_VECTOR_WIDTH_SHORT:
    case CL_DEVICE_NATIVE_VECTOR_WIDTH_SHORT: return number(vector_width(2));
    case CL_DEVICE_PREFERRED_VECTOR_WIDTH_INT:
    case CL_DEVICE_NATIVE_VECTOR_WIDTH_INT:
    case CL_DEVICE_PREFERRED_VECTOR_WIDTH_FLOAT:
    case CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT: return number(vector_width(4));
    case CL_DEVICE_PREFERRED_VECTOR_WIDTH_LONG:
    case CL_DEVICE_NATIVE_VECTOR_WIDTH_LONG: return number(vector_width(8));
    case CL_DEVICE_PREFERRED_VECTOR_WIDTH_DOUBLE:
    case CL_DEVICE_NATIVE_VECTOR_WIDTH_DOUBLE:
      return number(if_extension("cl_khr_fp64", vector_width(8)));
    case CL_DEVICE_PREFERRED_VECTOR_WIDTH_HALF:
    case CL_DEVICE_NATIVE_VECTOR_WIDTH_HALF: return number(if_extension("cl_khr_fp16", 1));
    case CL_DEVICE_SINGLE_FP_CONFIG: return answer.as<cl_device_fp_config>(single_precision(card));
    case CL_DEVICE_DOUBLE_FP_CONFIG:
      return answer.as<cl_device_fp_config>(
          if_extension("cl_khr_fp64", kRoundings | CL_FP_FMA | CL_FP_DENORM));
    case CL_DEVICE_HALF_FP_CONFIG:
      return answer.as<cl_device_fp_config>(
          if_extension("cl_khr_fp16", kRoundings | CL_FP_FMA | CL_FP_DENORM));

    case CL_DEVICE_ADDRESS_BITS: return number(64);
    case CL_DEVICE_GLOBAL_MEM_SIZE: return answer.as<cl_ulong>(limits.memory_bytes);
    case CL_DEVICE_MAX_MEM_ALLOC_SIZE: return answer.as<cl_ulong>(limits.allocation_bytes);
    case CL_DEVICE_MEM_BASE_ADDR_ALIGN: return number(Storage::kAlignment * 8);
    case CL_DEVICE_MIN_DATA_TYPE_ALIGN_SIZE: return number(sizeof(cl_long16));
    case CL_DEVICE_GLOBAL_MEM_CACHE_TYPE: return number(has_cache ? CL_READ_WRITE_CACHE : CL_NONE);
    case CL_DEVICE_GLOBAL_MEM_CACHELINE_SIZE:
      return number(has_cache ? card.first_cache().line_bytes : 0);
    case CL_DEVICE_GLOBAL_MEM_CACHE_SIZE:
      return answer.as<cl_ulong>(has_cache ? card.first_cache().size_kib * 1024 : 0);
    case CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE: return answer.as<cl_ulong>(limits.constant_bytes);
    case CL_DEVICE_MAX_CONSTANT_ARGS: return number(kConstantArguments);
    case CL_DEVICE_MAX_PARAMETER_SIZE: return size(kParameterBytes);
    case CL_DEVICE_LOCAL_MEM_TYPE: return number(card.lds.holds_local ? CL_LOCAL : CL_GLOBAL);
    case CL_DEVICE_LOCAL_MEM_SIZE: return answer.as<cl_ulong>(device.target.max_local_bytes);
    case CL_DEVICE_ERROR_CORRECTION_SUPPORT: return number(card.memory.ecc);
    case CL_DEVICE_HOST_UNIFIED_MEMORY: return number(card.is_apu());
    case CL_DEVICE_PRINTF_BUFFER_SIZE: return size(Limits::kPrintfBytes);

    case CL_DEVICE_IMAGE_SUPPORT: return number(limits.has_images);
    case CL_DEVICE_MAX_READ_IMAGE_ARGS: return with_images(Limits::kReadImages);
    case CL_DEVICE_MAX_WRITE_IMAGE_ARGS: return with_images(limits.write_images);
    case CL_DEVICE_MAX_SAMPLERS: return with_images(kSamplers);
    case CL_DEVICE_IMAGE2D_MAX_WIDTH:
    case CL_DEVICE_IMAGE2D_MAX_HEIGHT: return size(device.largest_image(ImageType::image2d)[0]);
    case CL_DEVICE_IMAGE3D_MAX_WIDTH:
    case CL_DEVICE_IMAGE3D_MAX_HEIGHT:
    case CL_DEVICE_IMAGE3D_MAX_DEPTH: return size(device.largest_image(ImageType::image3d)[0]);
    case CL_DEVICE_IMAGE_MAX_BUFFER_SIZE:
      return size(device.largest_image(ImageType::image1d_buffer)[0]);
    case CL_DEVICE_IMAGE_MAX_ARRAY_SIZE:
      return size(device.largest_image(ImageType::image2d_array)[2]);

    case CL_DEVICE_PROFILING_TIMER_RESOLUTION: return size(1);
    case CL_DEVICE_ENDIAN_LITTLE:
    case CL_DEVICE_AVAILABLE:
    case CL_DEVICE_COMPILER_AVAILABLE:
    case CL_DEVICE_LINKER_AVAILABLE:
    case CL_DEVICE_PREFERRED_INTEROP_USER_SYNC: return number(CL_TRUE);
    case CL_DEVICE_EXECUTION_CAPABILITIES:
      return answer.as<cl_device_exec_capabilities>(CL_EXEC_KERNEL);
    case CL_DEVICE_QUEUE_PROPERTIES:
      return answer.as<cl_command_queue_properties>(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE |
                                                    CL_QUEUE_PROFILING_ENABLE);
    case CL_DEVICE_REFERENCE_COUNT: return number(1);
    case CL_DEVICE_PARENT_DEVICE: return answer.as<cl_device_id>(nullptr);
    case CL_DEVICE_PARTITION_MAX_SUB_DEVICES: return number(0);
    case CL_DEVICE_PARTITION_PROPERTIES: return answer.as<cl_device_partition_property>(0);
    case CL_DEVICE_PARTITION_AFFINITY_DOMAIN: return answer.as<cl_device_affinity_domain>(0);
    case CL_DEVICE_PARTITION_TYPE: return answer.bytes(nullptr, 0);
    default: return (has_opencl_2(device) ? answer_opencl_2 : answer_amd)(device, name, answer);
  }
}

}  // namespace

void add_device_info_entries(cl_icd_dispatch& table) {
  CLSCOPE_ENTRY(clGetDeviceInfo, get_device_info);
}

}  // namespace clscope::runtime::opencl
