# The back end for the host's processor starts from the executor's plan, and shares nothing with the
# rest of the compiler but LLVM.
clscope_library(host_back_end
  SOURCES accesses.cpp compile.cpp fragment.cpp lane_memory.cpp link.cpp operations.cpp values.cpp
  USES clscope_program ${llvm_archives} z zstd)
target_include_directories(clscope_host_back_end SYSTEM PUBLIC ${LLVM_INCLUDE_DIRS})
target_compile_options(clscope_host_back_end PRIVATE $<$<CONFIG:Release>:-O1>)
set_target_properties(clscope_host_back_end PROPERTIES UNITY_BUILD ON
  UNITY_BUILD_CODE_BEFORE_INCLUDE "// NOLINTNEXTLINE(bugprone-suspicious-include)")
