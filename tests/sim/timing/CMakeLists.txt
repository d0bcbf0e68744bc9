clscope_tests(timing
  SOURCES card.cpp catalogue_test.cpp explanation_test.cpp issue_test.cpp keys_test.cpp memory_test.cpp
          sampling_test.cpp timeline_test.cpp
  USES clscope_kernels clscope_timing)
