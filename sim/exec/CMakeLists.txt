target_sources(clscope_sim PRIVATE
  atomics.cpp careful_access.cpp child_launches.cpp
  decoded_kernel.cpp divergence.cpp error_log.cpp execution.cpp
  group.cpp group_size.cpp handlers.cpp host.cpp images.cpp launch_state.cpp loaded_program.cpp
  printf_output.cpp reports.cpp
  residents.cpp run_groups.cpp schedule.cpp slots.cpp specialise.cpp texels.cpp
  thread_pool.cpp)
target_link_libraries(clscope_sim PRIVATE fmt::fmt Boost::headers)

# The handlers, once for each instruction set. Only the first is listed for the linter.
function(clscope_handlers isa)
  add_library(clscope_${isa} OBJECT
    simd/across_lanes.cpp simd/arithmetic.cpp simd/control.cpp simd/images.cpp simd/memory.cpp
    simd/spread.cpp)
  target_include_directories(clscope_${isa} PRIVATE ${PROJECT_BINARY_DIR}/include/sim)
  target_link_libraries(clscope_${isa} PRIVATE clscope_program)
  target_compile_definitions(clscope_${isa} PRIVATE CLSCOPE_ISA=${isa})
  target_compile_options(clscope_${isa} PRIVATE
    -Wno-psabi -ffp-contract=off -fno-math-errno -fno-strict-aliasing -fwrapv ${ARGN})
  if(ARGN)
    set_target_properties(clscope_${isa} PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
  endif()
  target_sources(clscope_sim PRIVATE $<TARGET_OBJECTS:clscope_${isa}>)
endfunction()

clscope_handlers(portable)
if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  # The handlers clear the registers' upper halves when a wave pauses, and not after every step.
  clscope_handlers(avx2 -march=x86-64-v3 -mno-vzeroupper)
  clscope_handlers(avx512 -march=x86-64-v4 -mprefer-vector-width=512 -mno-vzeroupper)
endif()
