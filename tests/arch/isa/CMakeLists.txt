find_package(tomlplusplus REQUIRED)
clscope_tests(opcodes SOURCES kernels_test.cpp opcodes_test.cpp
              USES clscope_kernels tomlplusplus::tomlplusplus)
target_compile_definitions(test_opcodes PRIVATE SOURCE_DIR="${PROJECT_SOURCE_DIR}")

# It calls a function that only LLVM's static libraries export.
find_package(LLVM 22.1 REQUIRED CONFIG HINTS /usr/lib/llvm-22/lib/cmake/llvm)
execute_process(
  COMMAND ${LLVM_TOOLS_BINARY_DIR}/llvm-config --link-static --libfiles amdgpuasmparser
  OUTPUT_VARIABLE archives OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
separate_arguments(archives)
clscope_tests(opcodes_of_llvm SOURCES llvm_test.cpp USES clscope_arch ${archives} z zstd)
target_include_directories(test_opcodes_of_llvm SYSTEM PRIVATE ${LLVM_INCLUDE_DIRS})
