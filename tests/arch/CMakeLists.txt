clscope_tests(arch SOURCES catalogue_test.cpp docs_test.cpp USES clscope_arch fmt::fmt)
target_compile_definitions(test_arch PRIVATE SOURCE_DIR="${PROJECT_SOURCE_DIR}")
