# It uses the engine alone, so it cannot include the ICD's headers.
clscope_tests(engine
  SOURCES background_test.cpp compiler_test.cpp engine_test.cpp memory_test.cpp scheduler_test.cpp
          taint_test.cpp
  USES clscope_engine)
clscope_host_code(test_engine)
add_dependencies(test_engine clscope-compile)
