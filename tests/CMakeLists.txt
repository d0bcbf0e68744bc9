find_package(Catch2 2 REQUIRED)
add_library(clscope_test_main STATIC main.cpp)
target_link_libraries(clscope_test_main PUBLIC Catch2::Catch2)

# Tests mirror the source folders, and each folder of tests lists its own programs.
file(GLOB_RECURSE lists CONFIGURE_DEPENDS */CMakeLists.txt)
list(REMOVE_ITEM lists ${CMAKE_CURRENT_LIST_FILE})
foreach(list ${lists})
  get_filename_component(folder ${list} DIRECTORY)
  add_subdirectory(${folder})
endforeach()
