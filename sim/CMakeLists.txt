add_subdirectory(exec)
add_subdirectory(checks)
add_subdirectory(timing)
add_subdirectory(analysis)
