clscope_library(report
  SOURCES
    build_names.cpp card_keys.cpp csv.cpp kernel_choice.cpp run_files.cpp html/html.cpp trace/trace.cpp
    text/compare.cpp text/devices.cpp text/errors.cpp text/inspect.cpp text/kernel.cpp
    text/listing.cpp text/registers.cpp text/source_lines.cpp text/style.cpp text/sweep.cpp
    text/table.cpp text/text.cpp text/verified_homes.cpp
    text/run/homes.cpp text/run/kernel_section.cpp text/run/overview.cpp text/run/profile.cpp
    text/run/run.cpp text/run/run_view.cpp
  USES clscope_arch clscope_results clscope_support)
clscope_host_code(clscope_report)

# The page's modules are joined into one, in the order of their imports, so that it needs no other
# file and the build no bundler.
find_file(CHART_JS chart.min.js REQUIRED HINTS /usr/share/javascript/chart.js)
file(READ ${CHART_JS} CHARTS)
set(SCRIPT "")
foreach(module dom texts picking memory_map summary source access timelines charts studies main)
  file(READ html/page/${module}.js text)
  string(REGEX REPLACE "\nimport [^;]*;" "" text "${text}")
  string(APPEND SCRIPT "${text}")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS html/page/${module}.js)
endforeach()
file(READ html/page/style.css STYLE)
file(READ html/page/page.html PAGE)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS html/page/style.css html/page/page.html)
string(CONFIGURE "${PAGE}" PAGE @ONLY)
configure_file(html/page.cpp.in page.cpp @ONLY)
target_sources(clscope_report PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/page.cpp)
