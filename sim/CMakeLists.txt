clscope_library(sim USES clscope_program Threads::Threads)
add_subdirectory(checks)
add_subdirectory(exec)
add_subdirectory(timing)
