clscope_tests(clock_library SOURCES clock_library_test.cpp USES clscope_host_clock)
add_dependencies(test_clock_library clscope_clock)
set_property(TEST clock_library APPEND PROPERTY ENVIRONMENT CLSCOPE_HOST_CLOCK=simulated
             LD_PRELOAD=$<TARGET_FILE:clscope_clock>)
