find_package(Boost 1.81 REQUIRED COMPONENTS json)
clscope_library(report
  SOURCES
    compare_text.cpp devices_text.cpp html.cpp inspect_text.cpp json.cpp kernel_text.cpp
    listing_text.cpp records.cpp results.cpp run_text.cpp sweep_text.cpp table.cpp trace.cpp
  USES clscope_arch clscope_program clscope_exec clscope_results clscope_support)
target_link_libraries(clscope_report PUBLIC Boost::json)
clscope_host_code(clscope_report)

# The page's modules are joined into one, in the order of their imports, so that it needs no other
# file and the build no bundler.
find_file(CHART_JS chart.min.js REQUIRED HINTS /usr/share/javascript/chart.js)
file(READ ${CHART_JS} CHARTS)
set(SCRIPT "")
foreach(module dom picking memory_map summary source access timelines charts studies main)
  file(READ page/${module}.js text)
  string(REGEX REPLACE "\nimport [^;]*;" "" text "${text}")
  string(APPEND SCRIPT "${text}")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS page/${module}.js)
endforeach()
file(READ page/style.css STYLE)
file(READ page/page.html PAGE)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS page/style.css page/page.html)
string(CONFIGURE "${PAGE}" PAGE @ONLY)
configure_file(page.cpp.in page.cpp @ONLY)
target_sources(clscope_report PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/page.cpp)
