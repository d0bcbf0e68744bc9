# Compiler settings, output folders and the libraries that several folders share.
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
add_compile_options(-Wall -Wextra -Werror -Wno-missing-field-initializers)
add_link_options(-fuse-ld=lld)

set(CLSCOPE_SANITIZER "" CACHE STRING "What -fsanitize takes, such as address")
if(CLSCOPE_SANITIZER)
  add_compile_options(-fsanitize=${CLSCOPE_SANITIZER} -fno-sanitize-recover=all -gline-tables-only
                      -O1)
  add_link_options(-fsanitize=${CLSCOPE_SANITIZER})
endif()

find_program(CCACHE ccache)
if(CCACHE)
  set(CMAKE_CXX_COMPILER_LAUNCHER ${CMAKE_COMMAND} -E env CCACHE_BASEDIR=${PROJECT_SOURCE_DIR}
                                  ${CCACHE})
endif()

# The build folder has the layout of an installation, so that each part finds the others by a
# path relative to itself.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CLSCOPE_PRIVATE_DIR ${PROJECT_BINARY_DIR}/lib/clscope)

find_package(Threads REQUIRED)
find_package(fmt REQUIRED)
find_package(Boost 1.81 REQUIRED)
