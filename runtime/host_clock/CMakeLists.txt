# What the driver and the command need of the clock.
clscope_library(host_clock SOURCES shared_clock.cpp)

# The library that --host-clock simulated preloads. It enters programs that have their own C++
# library or sanitizer, so it needs nothing but libc.
add_library(clscope_clock MODULE
  clocks.cpp deadline.cpp libc.cpp program_clock.cpp shared_clock.cpp sleeps.cpp system_call.cpp
  timers.cpp waits.cpp)
target_include_directories(clscope_clock PRIVATE
  $<TARGET_PROPERTY:clscope_host_clock,INTERFACE_INCLUDE_DIRECTORIES>)
target_compile_options(clscope_clock PRIVATE -fno-sanitize=all -fno-exceptions -U_FORTIFY_SOURCE
                       -fno-delete-null-pointer-checks -ftls-model=initial-exec)
target_link_options(clscope_clock PRIVATE -fno-sanitize=all -nostdlib++ -Wl,-z,defs,-z,now,--as-needed)
set_target_properties(clscope_clock PROPERTIES OUTPUT_NAME clscope-clock
                      LIBRARY_OUTPUT_DIRECTORY ${CLSCOPE_PRIVATE_DIR})
