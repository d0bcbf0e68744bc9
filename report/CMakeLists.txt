find_package(Boost 1.81 REQUIRED COMPONENTS json)
clscope_library(report
  SOURCES
    compare_text.cpp devices_text.cpp files.cpp html.cpp inspect_text.cpp json.cpp kernel_text.cpp
    listing_text.cpp records.cpp results.cpp run_text.cpp sweep_text.cpp table.cpp trace.cpp
    wording.cpp
  USES clscope_arch clscope_program clscope_sim)
target_link_libraries(clscope_report PUBLIC Boost::json)
clscope_host_code(clscope_report)
