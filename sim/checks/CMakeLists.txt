clscope_library(checks
  SOURCES
    async_copies.cpp buffer_watcher.cpp check.cpp race_report.cpp races.cpp staged_loads.cpp
    unused_values.cpp unwritten.cpp
  USES clscope_exec)
