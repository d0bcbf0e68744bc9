clscope_tests(support SOURCES braces_test.cpp USES clscope_support)
