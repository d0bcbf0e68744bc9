clscope_tests(exec SOURCES control_test.cpp faults_test.cpp memory_test.cpp undo_log_test.cpp
                           wave_test.cpp USES clscope_kernels)
foreach(isa avx2 portable)
  add_test(NAME exec_${isa} COMMAND test_exec)
  set_tests_properties(exec_${isa} PROPERTIES TIMEOUT 600 ENVIRONMENT CLSCOPE_SIMD=${isa})
endforeach()
if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  clscope_tests(host_code SOURCES host_code_test.cpp random_kernel.cpp USES clscope_kernels)
endif()
