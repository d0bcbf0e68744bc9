clscope_library(debug
  SOURCES
    channel.cpp debugged_launch.cpp debugger.cpp group_replay.cpp scope_names.cpp source_program.cpp
    control/breakpoints.cpp control/client.cpp control/history.cpp control/session.cpp
    control/watch.cpp
    expression/binder.cpp expression/format.cpp expression/functions.cpp expression/operators.cpp
    expression/syntax.cpp expression/term.cpp expression/tokens.cpp expression/types.cpp
    inspection/card_places.cpp inspection/inspector.cpp inspection/machine_state.cpp
    machine/card_code.cpp machine/machine_run.cpp machine/machine_view.cpp
  USES clscope_checks clscope_isa clscope_support)
clscope_host_code(clscope_debug)
