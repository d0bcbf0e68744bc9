clscope_library(kernels SOURCES compiled.cpp USES clscope_arch clscope_exec)
target_compile_definitions(clscope_kernels PRIVATE HELPER="$<TARGET_FILE:clscope-compile>")
add_dependencies(clscope_kernels clscope-compile)
