# The TeraScale back end starts from wave code, so it is built without LLVM.
clscope_library(vliw
  SOURCES
    accesses.cpp allocator.cpp builder.cpp bundle.cpp compile.cpp constraints.cpp
    integer_arithmetic.cpp listing.cpp lower.cpp memory_plan.cpp real_arithmetic.cpp scheduler.cpp
  USES clscope_program)
