# Variables' homes are worked out from wave code and machine code, so this is built without LLVM.
clscope_library(homes
  SOURCES
    annotations.cpp formula.cpp place_names.cpp ranges.cpp relatives.cpp samples.cpp summary.cpp
    value_index.cpp wave_samples.cpp
    numbering/cells.cpp numbering/claims.cpp numbering/held_pieces.cpp numbering/liveness.cpp
    numbering/look_alikes.cpp numbering/loop_classes.cpp numbering/machine_samples.cpp
    numbering/routes.cpp
  USES clscope_arch clscope_program)
set_target_properties(clscope_homes PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 9
  UNITY_BUILD_CODE_BEFORE_INCLUDE "// NOLINTNEXTLINE(bugprone-suspicious-include)")
