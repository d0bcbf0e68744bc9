clscope_library(checks SOURCES check.cpp race_report.cpp races.cpp unwritten.cpp USES clscope_exec)
