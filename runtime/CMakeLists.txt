clscope_library(runtime
  SOURCES
    absent.cpp binary.cpp building.cpp capture.cpp command_record.cpp
    compiler.cpp context.cpp device.cpp device_info.cpp
    disk_cache.cpp entry.cpp event.cpp image.cpp image_format.cpp jobs.cpp kernel.cpp launch.cpp
    lock.cpp mapping.cpp memory.cpp notifier.cpp object.cpp peer.cpp pipe.cpp platform.cpp svm.cpp
    program.cpp queue.cpp
    recorder.cpp refusal.cpp region.cpp sampler.cpp scheduler.cpp settings.cpp storage.cpp
    transfer.cpp watchdog.cpp
  USES clscope_arch clscope_program clscope_report clscope_checks clscope_timing ${CMAKE_DL_LIBS})
clscope_host_code(clscope_runtime)
target_compile_definitions(clscope_runtime PUBLIC CLSCOPE_VERSION="${PROJECT_VERSION}")

# It is never unloaded, since its threads and its report at exit outlive dlclose().
add_library(clscope_driver MODULE icd.cpp)
target_link_libraries(clscope_driver PRIVATE clscope_runtime)
target_link_options(clscope_driver PRIVATE -Wl,-z,nodelete,-Bsymbolic
                    -Wl,--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
set_target_properties(clscope_driver PROPERTIES OUTPUT_NAME clscope
                      LIBRARY_OUTPUT_DIRECTORY ${CLSCOPE_PRIVATE_DIR})
add_dependencies(clscope_driver clscope-compile)
file(GENERATE OUTPUT ${PROJECT_BINARY_DIR}/icd/clscope.icd
     CONTENT "$<TARGET_FILE:clscope_driver>\n")
