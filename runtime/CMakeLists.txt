find_package(tomlplusplus REQUIRED)
clscope_library(runtime
  SOURCES
    engine/compiler/binary.cpp
    engine/compiler/compiler.cpp
    engine/compiler/disk_cache.cpp
    engine/lock.cpp
    engine/memory/storage.cpp
    engine/recording/capture.cpp
    engine/recording/command_record.cpp
    engine/recording/recorder.cpp
    engine/scheduler/callback_thread.cpp
    engine/scheduler/jobs.cpp
    engine/scheduler/scheduler.cpp
    engine/scheduler/watchdog.cpp
    engine/settings.cpp
    launch_file/csv.cpp
    launch_file/data.cpp
    launch_file/elements.cpp
    launch_file/expression.cpp
    launch_file/launch_file.cpp
    launch_file/node.cpp
    launch_file/npy.cpp
    launch_file/read_argument.cpp
    launch_file/read_buffer.cpp
    opencl/absent.cpp
    opencl/api_error.cpp
    opencl/commands/event.cpp
    opencl/commands/launch.cpp
    opencl/commands/mapping.cpp
    opencl/commands/peer.cpp
    opencl/commands/queue.cpp
    opencl/commands/transfer.cpp
    opencl/entry.cpp
    opencl/memory/image.cpp
    opencl/memory/image_format.cpp
    opencl/memory/memory.cpp
    opencl/memory/pipe.cpp
    opencl/memory/region.cpp
    opencl/memory/sampler.cpp
    opencl/memory/svm.cpp
    opencl/object.cpp
    opencl/platform/context.cpp
    opencl/platform/device.cpp
    opencl/platform/device_info.cpp
    opencl/platform/platform.cpp
    opencl/program/building.cpp
    opencl/program/kernel.cpp
    opencl/program/program.cpp
  USES clscope_arch clscope_program clscope_report clscope_checks clscope_timing ${CMAKE_DL_LIBS})
target_link_libraries(clscope_runtime PRIVATE tomlplusplus::tomlplusplus)
clscope_host_code(clscope_runtime)
target_compile_definitions(clscope_runtime PUBLIC CLSCOPE_VERSION="${PROJECT_VERSION}")

# It is never unloaded, since its threads and its report at exit outlive dlclose().
add_library(clscope_driver MODULE opencl/icd.cpp)
target_link_libraries(clscope_driver PRIVATE clscope_runtime)
target_link_options(clscope_driver PRIVATE -Wl,-z,nodelete,-Bsymbolic
                    -Wl,--version-script=${CMAKE_CURRENT_SOURCE_DIR}/opencl/exports.map)
set_target_properties(clscope_driver PROPERTIES OUTPUT_NAME clscope
                      LIBRARY_OUTPUT_DIRECTORY ${CLSCOPE_PRIVATE_DIR})
add_dependencies(clscope_driver clscope-compile)
file(GENERATE OUTPUT ${PROJECT_BINARY_DIR}/icd/clscope.icd
     CONTENT "$<TARGET_FILE:clscope_driver>\n")
