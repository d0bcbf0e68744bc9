clscope_library(program
  SOURCES encoding.cpp variable.cpp wave_code.cpp
  USES fmt::fmt Boost::headers)
