clscope_tests(runtime SOURCES objects_test.cpp scheduler_test.cpp USES clscope_opencl)
target_compile_definitions(test_runtime PRIVATE SOURCE_DIR="${PROJECT_SOURCE_DIR}")
add_dependencies(test_runtime clscope-compile)
