clscope_tests(checks SOURCES checks_test.cpp USES clscope_checks clscope_kernels)
target_compile_definitions(test_checks PRIVATE HERE="${CMAKE_CURRENT_SOURCE_DIR}")
