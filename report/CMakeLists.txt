clscope_library(report
  SOURCES files.cpp
  USES clscope_arch clscope_program clscope_sim)
