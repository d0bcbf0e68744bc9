target_sources(clscope_sim PRIVATE
  cache.cpp chip.cpp coalescer.cpp dispatcher.cpp explain.cpp findings.cpp issue_rules.cpp lds.cpp
  load_store.cpp machine.cpp memory_system.cpp profile.cpp run.cpp sampling.cpp timed_kernel.cpp
  transfers.cpp video_memory.cpp)
target_link_libraries(clscope_sim PUBLIC clscope_arch)
