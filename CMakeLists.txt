cmake_minimum_required(VERSION 3.25)

# The executor is written with Clang's vector types and guaranteed tail calls.
if(NOT DEFINED CMAKE_CXX_COMPILER AND NOT DEFINED ENV{CXX})
  set(CMAKE_CXX_COMPILER clang++-22)
endif()
if(NOT DEFINED CMAKE_C_COMPILER AND NOT DEFINED ENV{CC})
  set(CMAKE_C_COMPILER clang-22)
endif()
project(clscope VERSION 0.1.0 LANGUAGES C CXX)

include(cmake/settings.cmake)
include(cmake/targets.cmake)
enable_testing()

foreach(folder support program arch frontend results sim report runtime cli tests)
  add_subdirectory(${folder})
endforeach()
include(cmake/install.cmake)
