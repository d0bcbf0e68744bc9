clscope_library(program
  SOURCES encoding.cpp variable.cpp wave_builder.cpp wave_code.cpp wave_simplify.cpp
  USES fmt::fmt Boost::headers)
