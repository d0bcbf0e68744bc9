clscope_tests(report
  SOURCES build_names_test.cpp run_text_test.cpp time_range_test.cpp unknown_opcodes_test.cpp
  USES clscope_analysis clscope_report)
clscope_host_code(test_report)
