clscope_tests(results SOURCES docs_test.cpp json_test.cpp run_builder_test.cpp timeline_test.cpp USES clscope_results)
target_compile_definitions(test_results PRIVATE SOURCE_DIR="${PROJECT_SOURCE_DIR}")
clscope_host_code(test_results)
