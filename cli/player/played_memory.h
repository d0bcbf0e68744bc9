// The buffers, images and shared virtual memory (SVM) of a launch file that is being played.
#pragma once

#include "cli/player/calls.h"
#include "runtime/launch_file/pointers.h"

namespace clscope::cli {

class PlayedMemory {
 public:
  PlayedMemory(cl_context context, cl_device_id device, cl_command_queue queue)
      : context_(context), device_(device), queue_(queue) {}

  // Makes them all, with their data.
  void create(const std::vector<launch_file::Buffer>& buffers);
  // The argument is a buffer, a part of one, null, or the bytes of a value.
  cl_int set_argument(cl_kernel kernel, cl_uint index, launch_file::Argument argument) const;
  // Lets the kernel follow pointers into all the shared memory.
  cl_int share_with(cl_kernel kernel) const;
  // The buffer's present contents. Pointers in them are as the file's own data would have them.
  const launch_file::Array& read(const launch_file::Buffer& buffer);

 private:
  struct Object {
    cl_mem handle = nullptr;
    char* shared = nullptr;  // In place of the handle, for SVM.
    std::size_t size = 0;
    launch_file::Array array;
  };

  Object load(const launch_file::Buffer& buffer) const;
  void allocate_shared(const launch_file::Buffer& buffer, Object& object);
  void create_object(const launch_file::Buffer& buffer, Object& object) const;
  cl_mem part_of(const Object& object, const launch_file::Argument& argument) const;

  const cl_icd_dispatch& cl_ = runtime::opencl::dispatch_table();
  cl_context context_;
  cl_device_id device_;
  cl_command_queue queue_;
  std::map<std::string, Object> objects_;  // By name.
  launch_file::PointerMap to_process_;     // From the file's addresses.
  launch_file::PointerMap to_file_;
};

}  // namespace clscope::cli
