clscope_library(advice
  SOURCES
    advice.cpp alu_suspects.cpp costly_operations.cpp dependences.cpp filtering.cpp group_probe.cpp
    launch_snapshot.cpp load_batching.cpp memory_suspects.cpp reliefs.cpp reuse_suspects.cpp
    suspects.cpp tree_reductions.cpp trial.cpp wave_suspects.cpp
  USES clscope_analysis clscope_timing_model)
# Trials spend their time in sim/timing, and these files all read the same large headers.
set_target_properties(clscope_advice PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 16
  UNITY_BUILD_CODE_BEFORE_INCLUDE "// NOLINTNEXTLINE(bugprone-suspicious-include)")
target_compile_options(clscope_advice PRIVATE $<$<CONFIG:Release>:-O1>)
