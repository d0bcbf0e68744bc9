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

clscope_page(clscope_report html/page html/page.cpp.in
  LIBRARIES chart.js/chart.min.js codemirror/addon/runmode/runmode-standalone.js
            codemirror/mode/clike/clike.js)
