target_sources(clscope_sim PRIVATE check.cpp race_report.cpp races.cpp unwritten.cpp)
