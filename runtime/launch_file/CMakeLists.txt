find_package(tomlplusplus REQUIRED)
clscope_library(launch_file
  SOURCES
    csv.cpp data.cpp elements.cpp expression.cpp launch_file.cpp matching.cpp node.cpp npy.cpp
    read_argument.cpp read_buffer.cpp writer.cpp
  USES clscope_exec clscope_images clscope_program clscope_support)
target_link_libraries(clscope_launch_file PRIVATE tomlplusplus::tomlplusplus)
target_compile_definitions(clscope_launch_file PRIVATE CL_TARGET_OPENCL_VERSION=300)
clscope_host_code(clscope_launch_file)
