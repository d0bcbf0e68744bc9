// Entry points of features that the devices lack. Each answers as the specification says for a
// device without its feature, so that no slot of the dispatch table is null.
#include <tuple>

#include "runtime/opencl/entry.h"

namespace clscope::runtime::opencl {
namespace {

template <CallName name, CallName feature, cl_int code, class Slot>
struct Absent;

template <CallName name, CallName feature, cl_int code, class Result, class... Args>
struct Absent<name, feature, code, Result (*)(Args...)> {
  static Result call(Args... args) {
    [[maybe_unused]] const cl_int answer = guarded(
        name.text, [] { reject(code, "clscope's devices do not offer {}", &feature.text[0]); });
    if constexpr (std::is_pointer_v<Result>) {
      const auto last = std::get<sizeof...(Args) - 1>(std::tuple(args...));
      if constexpr (std::is_same_v<decltype(last), cl_int* const>) {
        if (last != nullptr) *last = answer;
      }
      return nullptr;
    } else {
      (static_cast<void>(args), ...);
      if constexpr (!std::is_void_v<Result>) return answer;
    }
  }
};

// Outside Windows these slots have no type, and no loader calls them.
cl_int direct3d_call() { return CL_INVALID_OPERATION; }

}  // namespace

#define CLSCOPE_ABSENT(name, feature, code) \
  (table.name = &Absent<#name, feature, code, decltype(table.name)>::call)

void add_absent_entries(cl_icd_dispatch& table) {
  CLSCOPE_ABSENT(clEnqueueNativeKernel, "native kernels", CL_INVALID_OPERATION);
  CLSCOPE_ABSENT(clCreateSubDevicesEXT, "partitioning", CL_INVALID_VALUE);
  CLSCOPE_ABSENT(clCreateFromGLBuffer, "OpenGL sharing", CL_INVALID_CONTEXT);
  CLSCOPE_ABSENT(clCreateFromGLTexture, "OpenGL sharing", CL_INVALID_CONTEXT);
  CLSCOPE_ABSENT(clCreateFromGLTexture2D, "OpenGL sharing", CL_INVALID_CONTEXT);
  CLSCOPE_ABSENT(clCreateFromGLTexture3D, "OpenGL sharing", CL_INVALID_CONTEXT);
  CLSCOPE_ABSENT(clCreateFromGLRenderbuffer, "OpenGL sharing", CL_INVALID_CONTEXT);
  CLSCOPE_ABSENT(clCreateEventFromGLsyncKHR, "OpenGL sharing", CL_INVALID_CONTEXT);
  CLSCOPE_ABSENT(clGetGLObjectInfo, "OpenGL sharing", CL_INVALID_GL_OBJECT);
  CLSCOPE_ABSENT(clGetGLTextureInfo, "OpenGL sharing", CL_INVALID_GL_OBJECT);
  CLSCOPE_ABSENT(clEnqueueAcquireGLObjects, "OpenGL sharing", CL_INVALID_CONTEXT);
  CLSCOPE_ABSENT(clEnqueueReleaseGLObjects, "OpenGL sharing", CL_INVALID_CONTEXT);
  CLSCOPE_ABSENT(clGetGLContextInfoKHR, "OpenGL sharing", CL_INVALID_OPERATION);
  CLSCOPE_ABSENT(clCreateFromEGLImageKHR, "EGL sharing", CL_INVALID_OPERATION);
  CLSCOPE_ABSENT(clEnqueueAcquireEGLObjectsKHR, "EGL sharing", CL_INVALID_OPERATION);
  CLSCOPE_ABSENT(clEnqueueReleaseEGLObjectsKHR, "EGL sharing", CL_INVALID_OPERATION);
  CLSCOPE_ABSENT(clCreateEventFromEGLSyncKHR, "EGL sharing", CL_INVALID_OPERATION);
  CLSCOPE_ABSENT(clCreateProgramWithIL, "intermediate languages", CL_INVALID_OPERATION);
  CLSCOPE_ABSENT(clSetProgramSpecializationConstant, "intermediate languages",
                 CL_INVALID_OPERATION);
  CLSCOPE_ABSENT(clSetProgramReleaseCallback, "program destructors", CL_INVALID_OPERATION);
  CLSCOPE_ABSENT(clGetDeviceAndHostTimer, "a timer shared with the host", CL_INVALID_OPERATION);
  CLSCOPE_ABSENT(clGetHostTimer, "a timer shared with the host", CL_INVALID_OPERATION);
  CLSCOPE_ABSENT(clSetDefaultDeviceCommandQueue, "replacing the default queue",
                 CL_INVALID_OPERATION);

  for (void** slot :
       {&table.clGetDeviceIDsFromD3D10KHR, &table.clCreateFromD3D10BufferKHR,
        &table.clCreateFromD3D10Texture2DKHR, &table.clCreateFromD3D10Texture3DKHR,
        &table.clEnqueueAcquireD3D10ObjectsKHR, &table.clEnqueueReleaseD3D10ObjectsKHR,
        &table.clGetDeviceIDsFromD3D11KHR, &table.clCreateFromD3D11BufferKHR,
        &table.clCreateFromD3D11Texture2DKHR, &table.clCreateFromD3D11Texture3DKHR,
        &table.clEnqueueAcquireD3D11ObjectsKHR, &table.clEnqueueReleaseD3D11ObjectsKHR,
        &table.clGetDeviceIDsFromDX9MediaAdapterKHR, &table.clCreateFromDX9MediaSurfaceKHR,
        &table.clEnqueueAcquireDX9MediaSurfacesKHR, &table.clEnqueueReleaseDX9MediaSurfacesKHR}) {
    *slot = reinterpret_cast<void*>(&direct3d_call);
  }
}

}  // namespace clscope::runtime::opencl
