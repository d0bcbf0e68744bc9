clscope_library(exec
  SOURCES
    faults/deadlock_detector.cpp faults/error_log.cpp faults/notify_instruction.cpp
    faults/report_instruction.cpp
    host/fragments.cpp host/hosted_kernel.cpp host/hot_kernel.cpp host/lane_forms.cpp
    interpreter/group.cpp interpreter/handlers.cpp
    launch/child_launches.cpp launch/copied_memory.cpp launch/execution.cpp launch/group_size.cpp
    launch/full_speed_code.cpp
    launch/launch_state.cpp launch/loaded_program.cpp launch/printf_output.cpp launch/run_groups.cpp
    launch/stepper.cpp launch/thread_pool.cpp
    lower/decoded_kernel.cpp lower/divergence.cpp lower/selection.cpp lower/slots.cpp
    lower/specialise.cpp
    memory/atomics.cpp memory/slow_path.cpp memory/images.cpp memory/texels.cpp memory/undo_log.cpp
  USES clscope_program clscope_support Threads::Threads)

set(lane_options -Wno-psabi -ffp-contract=off -fno-math-errno -fno-strict-aliasing -fwrapv)

# The handlers, once for each instruction set. Only the first is listed for the linter.
function(clscope_handlers isa)
  add_library(clscope_${isa} OBJECT
    interpreter/simd/across_lanes.cpp interpreter/simd/arithmetic.cpp interpreter/simd/control.cpp
    interpreter/simd/images.cpp interpreter/simd/memory.cpp interpreter/simd/index_pattern.cpp)
  target_include_directories(clscope_${isa} PRIVATE ${PROJECT_BINARY_DIR}/include/exec)
  target_link_libraries(clscope_${isa} PRIVATE clscope_program)
  target_compile_definitions(clscope_${isa} PRIVATE CLSCOPE_ISA=${isa})
  target_compile_options(clscope_${isa} PRIVATE ${lane_options} ${ARGN})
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

# The rules that host code shares with the handlers, as bitcode for the compiler helper.
add_custom_command(OUTPUT ${CLSCOPE_PRIVATE_DIR}/host_maths.bc
  DEPENDS host/maths.cpp interpreter/simd/maths.h interpreter/simd/lanes.h
  COMMAND ${CLANG} -std=c++20 -O2 -fno-vectorize -fno-slp-vectorize -DCLSCOPE_ISA=portable
          -I${PROJECT_SOURCE_DIR} ${lane_options} -emit-llvm
          -c ${CMAKE_CURRENT_SOURCE_DIR}/host/maths.cpp -o ${CLSCOPE_PRIVATE_DIR}/host_maths.bc
  COMMAND_EXPAND_LISTS)
add_custom_target(clscope_host_maths DEPENDS ${CLSCOPE_PRIVATE_DIR}/host_maths.bc)
add_dependencies(clscope-compile clscope_host_maths)
