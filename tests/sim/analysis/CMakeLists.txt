clscope_tests(analysis SOURCES explain_test.cpp findings_test.cpp time_range_test.cpp USES clscope_card)
