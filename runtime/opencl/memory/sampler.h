// cl_sampler: how a kernel addresses and filters an image.
#pragma once

#include "runtime/opencl/platform/context.h"
#include "sim/exec/launch/launch.h"

namespace clscope::runtime::opencl {

class Sampler final : public ApiObject<Sampler, cl_sampler, CL_INVALID_SAMPLER> {
 public:
  static constexpr const char* kNoun = "sampler";

  Ref<Context> context;
  sim::SamplerBinding modes;
};

}  // namespace clscope::runtime::opencl
