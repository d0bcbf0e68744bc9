find_package(LLVM 22.1 REQUIRED CONFIG HINTS /usr/lib/llvm-22/lib/cmake/llvm)
find_program(CLANG clang REQUIRED HINTS ${LLVM_TOOLS_BINARY_DIR})
find_file(LIBCLC amdgcn-amd-amdhsa.bc REQUIRED HINTS /usr/lib/clc)

# The helper starts once for each build. Loading Clang and LLVM as shared libraries would take
# nearly half the time of a small one, so it holds their code, at a fixed address.
file(GLOB clang_archives ${LLVM_LIBRARY_DIR}/libclang[A-Z]*.a)
execute_process(COMMAND ${LLVM_TOOLS_BINARY_DIR}/llvm-config --link-static --libfiles
  OUTPUT_VARIABLE llvm_archives OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
separate_arguments(llvm_archives)

add_subdirectory(homes)
add_subdirectory(host)
add_subdirectory(vliw)
clscope_library(frontend
  SOURCES
    build.cpp card_limits.cpp code_generation.cpp compiler_limits.cpp global_sync.cpp
    ir_support.cpp listing.cpp swap_loops.cpp
    amdgpu/access_matcher.cpp amdgpu/back_end.cpp amdgpu/block_owners.cpp amdgpu/flow_reader.cpp
    amdgpu/index_loops.cpp amdgpu/llvm_faults.cpp amdgpu/machine_reader.cpp
    amdgpu/printed_operands.cpp
    amdgpu/promoted_arrays.cpp amdgpu/registers.cpp amdgpu/stand_ins.cpp amdgpu/subtarget.cpp
    amdgpu/tags.cpp amdgpu/wave_start.cpp
    opencl_c/builtin_overloads.cpp opencl_c/call_check.cpp opencl_c/clang_compile.cpp
    opencl_c/has_builtin.cpp opencl_c/kernel_interface.cpp opencl_c/linking.cpp
    opencl_c/missing_features.cpp opencl_c/options.cpp opencl_c/source_files.cpp
    passes/card_functions.cpp passes/cxx.cpp passes/enqueued_blocks.cpp
    passes/function_attributes.cpp passes/gds.cpp passes/group_order.cpp
    passes/irreducible_loops.cpp passes/local_address_tables.cpp passes/memory_marks.cpp
    passes/normalise.cpp passes/optimiser.cpp passes/printf_lowering.cpp
    passes/vector_components.cpp passes/wide_integers.cpp
    variables/homes.cpp variables/object_places.cpp variables/pointer_origins.cpp
    variables/recipe_values.cpp variables/recipes.cpp variables/source_variables.cpp
    variables/type_parts.cpp variables/values.cpp
    wave/amd_instructions.cpp wave/block_order.cpp wave/checks.cpp wave/cross_lane.cpp
    wave/floats.cpp wave/images.cpp wave/integers.cpp wave/intrinsics.cpp
    wave/memory.cpp wave/objects.cpp wave/operations.cpp
    wave/program_data.cpp wave/translate.cpp wave/values.cpp wave/wide_integers.cpp
    huge/else_if_chains.cpp huge/long_blocks.cpp huge/pass_limits.cpp huge/shared_values.cpp
    huge/structuriser.cpp huge/unrolling.cpp huge/wide_branches.cpp
    sites/ir_sites.cpp sites/kept_lines.cpp sites/machine_sites.cpp sites/site_finder.cpp
    sites/source_map.cpp
    assembly/assembler.cpp assembly/machine_statements.cpp assembly/named_registers.cpp
    assembly/register_values.cpp assembly/statement.cpp assembly/template.cpp wave/inline_assembly.cpp
    checks/check_marks.cpp checks/copy_marks.cpp checks/markers.cpp checks/operation_marks.cpp
    debug/debug_info.cpp debug/source_types.cpp debug/statement_marks.cpp debug/variable_marks.cpp
    remarks/needless_work.cpp remarks/remark_collector.cpp remarks/unroll_requests.cpp
    rewrites/costly_operations.cpp rewrites/known_divisors.cpp
    parallel/joining.cpp parallel/shares.cpp parallel/workers.cpp
  USES clscope_arch clscope_homes clscope_program clscope_support clscope_vliw ${clang_archives} ${llvm_archives} z zstd)
target_include_directories(clscope_frontend SYSTEM PUBLIC ${LLVM_INCLUDE_DIRS})
# Nearly all of a build's time is spent inside LLVM, and its headers are slow to optimise.
target_compile_options(clscope_frontend PRIVATE $<$<CONFIG:Release>:-O1>)
# They are slow to read too, for the compiler and for the linter, so the sources go in a few batches.
set_target_properties(clscope_frontend PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 14
  UNITY_BUILD_CODE_BEFORE_INCLUDE "// NOLINTNEXTLINE(bugprone-suspicious-include)")

add_executable(clscope-compile main.cpp)
target_link_libraries(clscope-compile PRIVATE clscope_frontend clscope_host_back_end)
target_link_options(clscope-compile PRIVATE -no-pie LINKER:--gc-sections,--strip-debug)
set_target_properties(clscope-compile PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CLSCOPE_PRIVATE_DIR})

# The helper carries its own headers and library: Debian's versions of libclc conflict with each other.
configure_file(${LLVM_LIBRARY_DIR}/clang/${LLVM_VERSION_MAJOR}/include/opencl-c-base.h
               ${CLSCOPE_PRIVATE_DIR}/include/opencl-c-base.h COPYONLY)
configure_file(opencl_c/builtins/prelude.h ${CLSCOPE_PRIVATE_DIR}/include/prelude.h COPYONLY)

foreach(part collectives.clcpp enqueue.cl fences.cl atomics.cl address_spaces.cl gamma.cl halves.cl
        images.cl maths.cl media.cl pipes.cl work_items.cl async_copies.cl printf.cl)
  set(source ${CMAKE_CURRENT_SOURCE_DIR}/opencl_c/builtins/${part})
  set(language -cl-std=CL2.0)
  # Clang allows wave instructions only for a chip that has them. The kernel's chip replaces it.
  if(part MATCHES clcpp)
    set(language -cl-std=clc++ -cl-no-stdinc -mcpu=gfx803)
  endif()
  add_custom_command(OUTPUT ${part}.bc DEPENDS ${source} opencl_c/builtins/library.h ../program/device_queue.h
    COMMAND ${CLANG} ${language} -target amdgcn-amd-amdhsa -nogpulib -O2 -Wall -Werror
            -Xclang -disable-llvm-passes -emit-llvm -c ${source} -o ${part}.bc)
  list(APPEND bitcode ${part}.bc)
endforeach()
add_executable(split-library opencl_c/split_library.cpp)
target_include_directories(split-library SYSTEM PRIVATE ${LLVM_INCLUDE_DIRS})
target_link_libraries(split-library PRIVATE LLVM)
set_target_properties(split-library PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

# The library gets only clean-up passes: a full optimisation here would settle choices that depend on
# the kernel that calls it and on its chip. 63.bc, the last of its parts, stands for all of them.
file(MAKE_DIRECTORY ${CLSCOPE_PRIVATE_DIR}/builtins)
add_custom_command(OUTPUT ${CLSCOPE_PRIVATE_DIR}/builtins/63.bc DEPENDS ${bitcode} ${LIBCLC} split-library
  COMMAND ${LLVM_TOOLS_BINARY_DIR}/llvm-link ${bitcode} -o linked.bc
  COMMAND ${LLVM_TOOLS_BINARY_DIR}/opt linked.bc -o ours.bc
          "-passes=function(sroa,infer-address-spaces,early-cse,simplifycfg)"
  COMMAND split-library ours.bc ${LIBCLC} ${CLSCOPE_PRIVATE_DIR}
  VERBATIM)
add_custom_target(clscope_builtins DEPENDS ${CLSCOPE_PRIVATE_DIR}/builtins/63.bc)
add_dependencies(clscope-compile clscope_builtins)
