# clscope_library(NAME SOURCES ... [USES ...])
#
# The static library of the current folder. Its headers are reached through a link that only its
# dependants can see, so including a folder that USES does not name fails the build.
function(clscope_library name)
  cmake_parse_arguments(ARG "" "" "SOURCES;USES" ${ARGN})
  set(include_root ${PROJECT_BINARY_DIR}/include/${name})
  file(RELATIVE_PATH folder ${PROJECT_SOURCE_DIR} ${CMAKE_CURRENT_SOURCE_DIR})
  get_filename_component(parent ${include_root}/${folder} DIRECTORY)
  file(MAKE_DIRECTORY ${parent})
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR} ${include_root}/${folder} SYMBOLIC)
  add_library(clscope_${name} STATIC ${ARG_SOURCES})
  target_include_directories(clscope_${name} PUBLIC ${include_root})
  target_link_libraries(clscope_${name} PUBLIC ${ARG_USES})
endfunction()

# clscope_tests(NAME SOURCES ... [USES ...])
#
# One Catch2 program, which is one CTest test.
function(clscope_tests name)
  cmake_parse_arguments(ARG "" "" "SOURCES;USES" ${ARGN})
  add_executable(test_${name} ${ARG_SOURCES})
  target_link_libraries(test_${name} PRIVATE clscope_test_main ${ARG_USES})
  set_target_properties(test_${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY
                                                ${PROJECT_BINARY_DIR}/tests)
  add_test(NAME ${name} COMMAND test_${name})
  set_tests_properties(${name} PROPERTIES TIMEOUT 600 ENVIRONMENT
    "CLSCOPE_SOURCE_DIR=${PROJECT_SOURCE_DIR};CLSCOPE_BUILD_DIR=${PROJECT_BINARY_DIR}")
endfunction()

# clscope_host_code(TARGET)
#
# Code outside the simulator's loops is optimised lightly, which shortens the build.
function(clscope_host_code target)
  target_compile_options(${target} PRIVATE $<$<CONFIG:Release>:-O1>)
endfunction()
