clscope_library(exec
  SOURCES
    faults/deadlock_detector.cpp faults/error_log.cpp faults/notify_instruction.cpp
    faults/report_instruction.cpp
    interpreter/group.cpp interpreter/handlers.cpp
    launch/child_launches.cpp launch/copied_memory.cpp launch/execution.cpp launch/group_size.cpp
    launch/launch_state.cpp launch/loaded_program.cpp launch/printf_output.cpp launch/run_groups.cpp
    launch/stepper.cpp launch/thread_pool.cpp
    lower/decoded_kernel.cpp lower/divergence.cpp lower/selection.cpp lower/slots.cpp
    lower/specialise.cpp
    memory/atomics.cpp memory/slow_path.cpp memory/images.cpp memory/texels.cpp memory/undo_log.cpp
  USES clscope_program clscope_support Threads::Threads)

# The handlers, once for each instruction set. Only the first is listed for the linter.
function(clscope_handlers isa)
  add_library(clscope_${isa} OBJECT
    interpreter/simd/across_lanes.cpp interpreter/simd/arithmetic.cpp interpreter/simd/control.cpp
    interpreter/simd/images.cpp interpreter/simd/memory.cpp interpreter/simd/index_pattern.cpp)
  target_include_directories(clscope_${isa} PRIVATE ${PROJECT_BINARY_DIR}/include/exec)
  target_link_libraries(clscope_${isa} PRIVATE clscope_program)
  target_compile_definitions(clscope_${isa} PRIVATE CLSCOPE_ISA=${isa})
  target_compile_options(clscope_${isa} PRIVATE
    -Wno-psabi -ffp-contract=off -fno-math-errno -fno-strict-aliasing -fwrapv ${ARGN})
  if(ARGN)
    set_target_properties(clscope_${isa} PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
  endif()
  target_sources(clscope_exec PRIVATE $<TARGET_OBJECTS:clscope_${isa}>)
endfunction()

clscope_handlers(portable)
if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  # The handlers clear the registers' upper halves when a wave pauses, and not after every step.
  clscope_handlers(avx2 -march=x86-64-v3 -mno-vzeroupper)
  clscope_handlers(avx512 -march=x86-64-v4 -mprefer-vector-width=512 -mno-vzeroupper)
endif()
