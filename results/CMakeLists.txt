clscope_library(results SOURCES timing.cpp USES clscope_arch clscope_program)
