find_package(tomlplusplus REQUIRED)
find_library(ZIP_LIBRARY zip REQUIRED)
clscope_library(launch_file
  SOURCES
    csv.cpp csv_cells.cpp data.cpp data_files.cpp elements.cpp expression.cpp launch_file.cpp
    matching.cpp node.cpp npy.cpp npz.cpp pointers.cpp read_argument.cpp read_buffer.cpp
    read_program.cpp writer.cpp
  USES clscope_exec clscope_images clscope_program clscope_support)
target_link_libraries(clscope_launch_file PRIVATE tomlplusplus::tomlplusplus ${ZIP_LIBRARY})
target_compile_definitions(clscope_launch_file PRIVATE CL_TARGET_OPENCL_VERSION=300)
clscope_host_code(clscope_launch_file)
