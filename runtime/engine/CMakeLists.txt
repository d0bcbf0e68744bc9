clscope_library(engine
  SOURCES
    device.cpp engine.cpp error.cpp host_interface.cpp lock.cpp program_clock.cpp settings.cpp
    unmatched_options.cpp
    advice/examples.cpp
    checks/buffer_history.cpp checks/checker.cpp checks/command_order.cpp checks/transfer_check.cpp
    commands/command.cpp commands/launch.cpp commands/launch_arguments.cpp commands/peer.cpp
    commands/transfer.cpp
    compiler/binary.cpp compiler/compiler.cpp compiler/disk_cache.cpp compiler/helper.cpp compiler/host_compiler.cpp compiler/replacer.cpp
    memory/address_space.cpp memory/box.cpp memory/memory.cpp memory/process_memory.cpp
    memory/residency.cpp memory/storage.cpp
    recording/capture.cpp recording/captured_memory.cpp recording/captured_program.cpp
    recording/command_record.cpp recording/error_record.cpp
    recording/recorder.cpp
    scheduler/background_thread.cpp scheduler/callback_thread.cpp
    scheduler/command_runner.cpp scheduler/device_enqueue.cpp scheduler/home_verifier.cpp
    scheduler/launch_debugger.cpp
    scheduler/queue.cpp scheduler/scheduler.cpp scheduler/selective_simulator.cpp
    scheduler/taint.cpp scheduler/timed_simulator.cpp
    scheduler/untimed_simulator.cpp scheduler/watchdog.cpp
  USES clscope_advice clscope_arch clscope_checks clscope_debug clscope_host_clock clscope_images
       clscope_isa clscope_launch_file clscope_program clscope_report clscope_timing ${CMAKE_DL_LIBS})
clscope_host_code(clscope_engine)
