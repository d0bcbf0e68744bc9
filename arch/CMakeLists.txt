# The files of configs/ go into the binary, so that the driver needs none at run time. Chips stand
# in the order of their generations.
set(configs ${PROJECT_SOURCE_DIR}/configs)
set(entries "")
foreach(pattern cores/* generations/* memories/* chips/terascale*/* chips/gcn*/* chips/rdna*/*)
  file(GLOB paths CONFIGURE_DEPENDS RELATIVE ${configs} ${configs}/${pattern}.toml)
  foreach(path ${paths})
    file(READ ${configs}/${path} text)
    string(APPEND entries "{\"${path}\", R\"toml(${text})toml\"},\n")
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${configs}/${path})
  endforeach()
endforeach()
configure_file(built_in.cpp.in built_in.cpp @ONLY)

find_package(tomlplusplus REQUIRED)
clscope_library(arch
  SOURCES catalogue.cpp device.cpp device_file.cpp identity.cpp keys.cpp occupancy.cpp
          resolved_file.cpp target.cpp validation.cpp
          families/gcn.cpp families/rdna.cpp families/terascale.cpp
          isa/assembly.cpp isa/emit_meaning.cpp isa/lane_permutes.cpp isa/meaning.cpp isa/memory_instruction.cpp
          isa/meanings/comparisons.cpp isa/meanings/cross_lane.cpp isa/meanings/floats.cpp
          isa/meanings/instruction.cpp isa/meanings/integers.cpp isa/meanings/media.cpp
          isa/meanings/scalars.cpp isa/meanings/term.cpp
          isa/gcn_opcodes.cpp isa/opcodes.cpp isa/terascale_opcodes.cpp
          isa/terascale_meanings.cpp
          ${CMAKE_CURRENT_BINARY_DIR}/built_in.cpp
  USES clscope_program clscope_support)
target_link_libraries(clscope_arch PRIVATE tomlplusplus::tomlplusplus)
set_source_files_properties(identity.cpp PROPERTIES
                            COMPILE_DEFINITIONS CLSCOPE_VERSION="${PROJECT_VERSION}")
