#include "runtime/opencl/platform/context.h"

#include <algorithm>
#include <set>

#include "runtime/opencl/entry.h"
#include "runtime/opencl/info_query.h"
#include "runtime/opencl/platform/platform.h"

namespace clscope::runtime::opencl {
namespace {

std::vector<cl_context_properties> checked_properties(const cl_context_properties* list) {
  if (list == nullptr) return {};
  std::set<cl_context_properties> seen;
  const cl_context_properties* at = list;
  for (; *at != 0; at += 2) {
    require(seen.insert(*at).second, CL_INVALID_PROPERTY, "property {:#x} is given twice", *at);
    if (*at == CL_CONTEXT_PLATFORM) {
      Platform::from(reinterpret_cast<cl_platform_id>(at[1]));
    } else if (*at == CL_CONTEXT_INTEROP_USER_SYNC) {
      require(at[1] == CL_TRUE || at[1] == CL_FALSE, CL_INVALID_PROPERTY,
              "CL_CONTEXT_INTEROP_USER_SYNC must be CL_TRUE or CL_FALSE");
    } else {
      reject(CL_INVALID_PROPERTY, "{:#x} is not a context property of this platform", *at);
    }
  }
  return {list, at + 1};
}

Ref<Context> new_context(const cl_context_properties* properties, Context::Notify notify,
                         void* data) {
  auto context = std::make_shared<Context>();
  context->properties = checked_properties(properties);
  require(notify != nullptr || data == nullptr, CL_INVALID_VALUE,
          "there is user data but no callback");
  return context;
}

cl_context create_context(const cl_context_properties* properties, cl_uint count,
                          const cl_device_id* devices, Context::Notify notify, void* data) {
  const Ref<Context> context = new_context(properties, notify, data);
  require(count > 0 && devices != nullptr, CL_INVALID_VALUE, "the list of devices is empty");
  for (cl_device_id handle : std::span(devices, count)) {
    Device& device = device_from(handle);
    if (!context->has(device)) context->devices.push_back(&device);
  }
  return context->hand_out();
}

cl_context create_context_from_type(const cl_context_properties* properties, cl_device_type type,
                                    Context::Notify notify, void* data) {
  const Ref<Context> context = new_context(properties, notify, data);
  context->devices = platform().devices_of_type(type);
  return context->hand_out();
}

void get_context_info(cl_context handle, cl_context_info name, std::size_t capacity, void* value,
                      std::size_t* size) {
  const Ref<Context> context = Context::from(handle);
  const Answer answer{capacity, value, size};
  switch (name) {
    case CL_CONTEXT_REFERENCE_COUNT: return answer.as<cl_uint>(context->references());
    case CL_CONTEXT_NUM_DEVICES: return answer.as<cl_uint>(context->devices.size());
    case CL_CONTEXT_DEVICES: return answer.list(handles_of(context->devices));
    case CL_CONTEXT_PROPERTIES: return answer.list(context->properties);
    default: reject_query(name);
  }
}

void set_destructor_callback(cl_context handle, void(CL_CALLBACK* callback)(cl_context, void*),
                             void* data) {
  const Ref<Context> context = Context::from(handle);
  require(callback != nullptr, CL_INVALID_VALUE, "the callback is null");
  context->destructor_callbacks.emplace_back([=] { callback(handle, data); });
}

}  // namespace

void run_destructor_callbacks(std::vector<std::function<void()>>& callbacks) {
  for (; !callbacks.empty(); callbacks.pop_back()) after_unlock(std::move(callbacks.back()));
}

Context::~Context() { run_destructor_callbacks(destructor_callbacks); }

bool Context::has(const Device& device) const { return std::ranges::count(devices, &device) > 0; }

bool Context::has_images() const {
  return std::ranges::any_of(devices, [](const Device* each) { return each->limits.has_images; });
}

bool Context::has_opencl_2() const {
  return std::ranges::any_of(devices,
                             [](const Device* each) { return opencl::has_opencl_2(*each); });
}

void Context::require_images() const {
  if (!has_images()) opencl::require_images(*devices.front());
}

const Device& Context::require_opencl_2(const char* feature) const {
  const auto found =
      std::ranges::find_if(devices, [](const Device* each) { return opencl::has_opencl_2(*each); });
  if (found == devices.end()) opencl::require_opencl_2(*devices.front(), feature);
  return **found;
}

void add_context_entries(cl_icd_dispatch& table) {
  CLSCOPE_ENTRY(clCreateContext, create_context);
  CLSCOPE_ENTRY(clCreateContextFromType, create_context_from_type);
  CLSCOPE_ENTRY(clRetainContext, Context::retain_handle);
  CLSCOPE_ENTRY(clReleaseContext, Context::release_handle);
  CLSCOPE_ENTRY(clGetContextInfo, get_context_info);
  CLSCOPE_ENTRY(clSetContextDestructorCallback, set_destructor_callback);
}

}  // namespace clscope::runtime::opencl
