clscope_library(opencl
  SOURCES
    absent.cpp api_error.cpp entry.cpp object.cpp
    commands/event.cpp commands/launch.cpp commands/mapping.cpp commands/peer.cpp
    commands/queue.cpp commands/transfer.cpp
    memory/image.cpp memory/memory.cpp memory/pipe.cpp memory/region.cpp memory/sampler.cpp
    memory/svm.cpp
    platform/context.cpp platform/device.cpp platform/device_info.cpp platform/platform.cpp
    program/building.cpp program/kernel.cpp program/program.cpp
  USES clscope_engine)
clscope_host_code(clscope_opencl)

# The library that loaders open. It is never unloaded, since its threads and its report at exit
# outlive dlclose().
add_library(clscope_driver MODULE icd.cpp real_time.cpp)
target_link_libraries(clscope_driver PRIVATE clscope_opencl)
target_link_options(clscope_driver PRIVATE -Wl,-z,nodelete,-Bsymbolic,--as-needed,--wrap=__cxa_atexit
                    -Wl,--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
foreach(symbol _ZNSt6chrono3_V212steady_clock3nowEv _ZNSt6chrono3_V212system_clock3nowEv nanosleep
               pthread_cond_clockwait
               _ZNSt28__atomic_futex_unsigned_base26_M_futex_wait_until_steadyEPjjbNSt6chrono8durationIlSt5ratioILl1ELl1EEEENS2_IlS3_ILl1ELl1000000000EEEE)
  target_link_options(clscope_driver PRIVATE -Wl,--wrap=${symbol})  # See real_time.cpp.
endforeach()
set_target_properties(clscope_driver PROPERTIES OUTPUT_NAME clscope
                      LIBRARY_OUTPUT_DIRECTORY ${CLSCOPE_PRIVATE_DIR})
add_dependencies(clscope_driver clscope-compile clscope_clock)
file(GENERATE OUTPUT ${PROJECT_BINARY_DIR}/icd/clscope.icd
     CONTENT "$<TARGET_FILE:clscope_driver>\n")
