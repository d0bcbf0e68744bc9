clscope_library(isa
  SOURCES
    executor_units.cpp group_memory.cpp machine_group.cpp
    gcn/alu.cpp gcn/decoder.cpp gcn/memory_unit.cpp gcn/wave.cpp
    terascale/memory_unit.cpp terascale/operations.cpp terascale/registers.cpp terascale/wave.cpp
    verify/card_arithmetic.cpp verify/launch_copy.cpp verify/object_check.cpp
    verify/range_check.cpp verify/tolerance.cpp verify/verify_homes.cpp verify/wave_trace.cpp
  USES clscope_arch clscope_exec clscope_results)
clscope_host_code(clscope_isa)
