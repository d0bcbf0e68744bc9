clscope_library(program
  SOURCES access_coverage.cpp encoding.cpp variable.cpp wave_builder.cpp wave_code.cpp wave_simplify.cpp
  USES fmt::fmt Boost::headers)
