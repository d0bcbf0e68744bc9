# Parts of the hardware, each built on its own and held to cases that are worked out by hand.
clscope_tests(timing_parts
  SOURCES event_queue_test.cpp
          cu/coalescer_test.cpp cu/lds_banks_test.cpp cu/simd_test.cpp
          memory/cache_test.cpp memory/dram_test.cpp
          sampling/sample_windows_test.cpp sampling/spread_test.cpp
  USES clscope_timing_model)

# Whole cards that run compiled kernels.
clscope_library(card SOURCES card.cpp USES clscope_kernels clscope_timing)
clscope_tests(timing
  SOURCES accesses_test.cpp caches_test.cpp catalogue_test.cpp issue_test.cpp keys_test.cpp
          memory_test.cpp sampling_test.cpp threads_test.cpp timeline_test.cpp
  USES clscope_card)
