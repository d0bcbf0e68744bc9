# Every build compiles it, so that it keeps up with the parsers. Only the fuzz preset links it.
add_library(fuzz_targets OBJECT parsers.cpp)
target_link_libraries(fuzz_targets PUBLIC clscope_cli)
if(CLSCOPE_SANITIZER MATCHES fuzzer)
  add_executable(fuzz_parsers)
  target_link_libraries(fuzz_parsers PRIVATE fuzz_targets)
  target_link_options(fuzz_parsers PRIVATE -fsanitize=fuzzer)
  set_target_properties(fuzz_parsers PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
endif()
