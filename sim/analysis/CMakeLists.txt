clscope_library(analysis
  SOURCES
    alu_findings.cpp audit.cpp bound.cpp device_record.cpp explain.cpp findings.cpp
    instructions.cpp kernel_record.cpp lines.cpp memory_findings.cpp occupancy_findings.cpp
    profile.cpp time_range.cpp traffic.cpp utilisation.cpp variable_records.cpp
  USES clscope_results clscope_timing_model)
