clscope_library(timing
  SOURCES
    cache.cpp chip.cpp coalescer.cpp dispatcher.cpp explain.cpp findings.cpp issue_rules.cpp lds.cpp
    load_store.cpp machine.cpp memory_system.cpp profile.cpp run.cpp sampling.cpp timed_kernel.cpp
    transfers.cpp video_memory.cpp
  USES clscope_arch clscope_exec clscope_results)
