find_package(Boost 1.81 REQUIRED COMPONENTS json)
clscope_library(results
  SOURCES
    folded_lines.cpp journal.cpp launch_classes.cpp references.cpp run.cpp run_builder.cpp stack.cpp
    json/reader.cpp json/run_writer.cpp json/writer.cpp
    timeline/replay.cpp timeline/timeline_study.cpp
  USES clscope_program clscope_support)
target_link_libraries(clscope_results PRIVATE Boost::json)
clscope_host_code(clscope_results)
