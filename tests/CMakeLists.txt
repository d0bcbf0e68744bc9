find_package(Catch2 2 REQUIRED)
add_library(clscope_test_main STATIC main.cpp)
target_link_libraries(clscope_test_main PUBLIC Catch2::Catch2)
target_include_directories(clscope_test_main PUBLIC .)

# Tests mirror the source folders, and each folder of tests lists its own programs.
file(GLOB_RECURSE lists CONFIGURE_DEPENDS */CMakeLists.txt)
list(REMOVE_ITEM lists ${CMAKE_CURRENT_LIST_FILE})
foreach(list ${lists})
  get_filename_component(folder ${list} DIRECTORY)
  add_subdirectory(${folder})
endforeach()

# Each of these uses the built command as a user would, with Debian's Python and its packages.
find_program(SYSTEM_PYTHON python3 HINTS /usr/bin)
file(GLOB_RECURSE scripts CONFIGURE_DEPENDS test_*.py)
foreach(script ${scripts})
  get_filename_component(name ${script} NAME_WE)
  string(REPLACE test_ "" name ${name})
  add_test(NAME ${name} COMMAND ${SYSTEM_PYTHON} -B -m pytest -q -p no:cacheprovider ${script})
  set_tests_properties(${name} PROPERTIES TIMEOUT 900 LABELS python
                                          ENVIRONMENT CLSCOPE_BUILD_DIR=${PROJECT_BINARY_DIR})
endforeach()
