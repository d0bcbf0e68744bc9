clscope_tests(support SOURCES braces_test.cpp byte_set_test.cpp USES clscope_support)
