clscope_library(analysis
  SOURCES
    alu_findings.cpp bound.cpp explain.cpp findings.cpp instructions.cpp lines.cpp
    memory_findings.cpp occupancy_findings.cpp profile.cpp traffic.cpp utilisation.cpp
  USES clscope_results clscope_timing_model)
