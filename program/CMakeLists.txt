clscope_library(program
  SOURCES access_coverage.cpp encoding.cpp sites.cpp evaluate.cpp machine_code.cpp variable.cpp wave_builder.cpp wave_code.cpp wave_simplify.cpp
  USES clscope_support)
set_source_files_properties(evaluate.cpp PROPERTIES COMPILE_OPTIONS -ffp-contract=off)
