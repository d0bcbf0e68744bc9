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

# clscope_page(TARGET FOLDER TEMPLATE LIBRARIES ... [LESSONS ...] [EXAMPLES ...])
#
# Adds a source file to the target that holds a whole web page: see make_page.cmake. LIBRARIES are
# files of Debian's JavaScript packages.
function(clscope_page target folder template)
  cmake_parse_arguments(ARG "" "" "LIBRARIES;LESSONS;EXAMPLES" ${ARGN})
  find_program(ESBUILD esbuild REQUIRED)
  find_path(JAVASCRIPT_DIR codemirror/lib/codemirror.js REQUIRED HINTS /usr/share/javascript)
  list(TRANSFORM ARG_LIBRARIES PREPEND ${JAVASCRIPT_DIR}/)
  file(GLOB_RECURSE parts CONFIGURE_DEPENDS ${folder}/* ${PROJECT_SOURCE_DIR}/report/html/page/*)
  set(script ${PROJECT_SOURCE_DIR}/cmake/make_page.cmake)
  set(output ${CMAKE_CURRENT_BINARY_DIR}/page.cpp)
  add_custom_command(OUTPUT ${output} WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR} VERBATIM
    COMMAND ${CMAKE_COMMAND} -DESBUILD=${ESBUILD} -DFOLDER=${folder} -DTEMPLATE=${template}
            -DOUTPUT=${output} "-DLIBRARIES=${ARG_LIBRARIES}" "-DLESSONS=${ARG_LESSONS}"
            "-DEXAMPLES=${ARG_EXAMPLES}" -P ${script}
    DEPENDS ${script} ${template} ${parts} ${ARG_LIBRARIES} ${ARG_LESSONS} ${ARG_EXAMPLES})
  target_sources(${target} PRIVATE ${output})
endfunction()
