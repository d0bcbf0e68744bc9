# The TeraScale back end starts from wave code, so it is built without LLVM.
clscope_library(vliw
  SOURCES
    accesses.cpp allocator.cpp builder.cpp bundle.cpp bundle_scheduler.cpp channels.cpp compile.cpp
    float_arithmetic.cpp held.cpp integer_arithmetic.cpp listing.cpp lower.cpp memory_plan.cpp
    phi_coalescing.cpp sizes.cpp spills.cpp
  USES clscope_program)
