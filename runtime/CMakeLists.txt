foreach(folder images host_clock launch_file debug engine opencl)
  add_subdirectory(${folder})
endforeach()

# All of it, for the clscope command.
add_library(clscope_runtime INTERFACE)
target_link_libraries(clscope_runtime INTERFACE clscope_engine clscope_launch_file clscope_opencl)
