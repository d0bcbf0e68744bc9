#include "runtime/opencl/memory/sampler.h"

#include "runtime/opencl/entry.h"
#include "runtime/opencl/info_query.h"

namespace clscope::runtime::opencl {
namespace {

cl_sampler create_sampler(cl_context context, cl_bool normalized, cl_addressing_mode addressing,
                          cl_filter_mode filter) {
  const auto sampler = std::make_shared<Sampler>();
  sampler->context = Context::from(context);
  sampler->context->require_images();
  require(addressing >= CL_ADDRESS_NONE && addressing <= CL_ADDRESS_MIRRORED_REPEAT,
          CL_INVALID_VALUE, "{:#x} is not an addressing mode", addressing);
  require(filter == CL_FILTER_NEAREST || filter == CL_FILTER_LINEAR, CL_INVALID_VALUE,
          "{:#x} is not a filter mode", filter);
  sampler->modes = {normalized != CL_FALSE, addressing, filter};
  return sampler->hand_out();
}

cl_sampler create_sampler_with_properties(cl_context context, const cl_sampler_properties* list) {
  cl_bool normalized = CL_TRUE;
  cl_addressing_mode addressing = CL_ADDRESS_CLAMP;
  cl_filter_mode filter = CL_FILTER_NEAREST;
  for (; list != nullptr && *list != 0; list += 2) {
    switch (*list) {
      case CL_SAMPLER_NORMALIZED_COORDS: normalized = list[1]; break;
      case CL_SAMPLER_ADDRESSING_MODE: addressing = list[1]; break;
      case CL_SAMPLER_FILTER_MODE: filter = list[1]; break;
      default: reject(CL_INVALID_VALUE, "{:#x} is not a property of samplers", *list);
    }
  }
  return create_sampler(context, normalized, addressing, filter);
}

void get_sampler_info(cl_sampler handle, cl_sampler_info name, std::size_t capacity, void* value,
                      std::size_t* size) {
  const Ref<Sampler> sampler = Sampler::from(handle);
  const Answer answer{capacity, value, size};
  switch (name) {
    case CL_SAMPLER_REFERENCE_COUNT: return answer.as<cl_uint>(sampler->references());
    case CL_SAMPLER_CONTEXT: return answer.as<cl_context>(sampler->context->handle());
    case CL_SAMPLER_NORMALIZED_COORDS: return answer.as<cl_bool>(sampler->modes.normalized);
    case CL_SAMPLER_ADDRESSING_MODE: return answer.as<cl_uint>(sampler->modes.addressing);
    case CL_SAMPLER_FILTER_MODE: return answer.as<cl_uint>(sampler->modes.filter);
    default: reject_query(name);
  }
}

}  // namespace

void add_sampler_entries(cl_icd_dispatch& table) {
  CLSCOPE_ENTRY(clCreateSampler, create_sampler);
  CLSCOPE_ENTRY(clCreateSamplerWithProperties, create_sampler_with_properties);
  CLSCOPE_ENTRY(clRetainSampler, Sampler::retain_handle);
  CLSCOPE_ENTRY(clReleaseSampler, Sampler::release_handle);
  CLSCOPE_ENTRY(clGetSamplerInfo, get_sampler_info);
}

}  // namespace clscope::runtime::opencl
