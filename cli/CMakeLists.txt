find_package(Boost 1.81 REQUIRED COMPONENTS json program_options)
find_library(LIBEDIT edit REQUIRED)
find_package(tomlplusplus REQUIRED)
clscope_library(cli
  SOURCES
    arguments.cpp host_clock.cpp output.cpp target.cpp
    commands/compare.cpp commands/debug.cpp commands/devices.cpp commands/help.cpp
    commands/inspect.cpp commands/report.cpp commands/run.cpp commands/sensitivity.cpp commands/serve.cpp
    commands/sweep.cpp commands/table.cpp
    debug/breakpoint_list.cpp debug/console.cpp debug/dap_breakpoints.cpp debug/dap_launch.cpp
    debug/dap_server.cpp debug/dap_stream.cpp debug/dap_views.cpp debug/debuggee.cpp
    debug/running.cpp debug/terminal.cpp debug/viewing.cpp debug/wording.cpp
    serve/authorization.cpp serve/http.cpp serve/launch_tree.cpp serve/limited_process.cpp
    serve/playground.cpp
    studies/batch.cpp studies/checkpoint.cpp studies/shards.cpp studies/slurm.cpp
    studies/sweep_plan.cpp studies/thresholds.cpp
    player/player.cpp player/played_memory.cpp
  USES clscope_arch clscope_program clscope_report clscope_runtime)
target_link_libraries(clscope_cli PRIVATE Boost::json Boost::program_options tomlplusplus::tomlplusplus ${LIBEDIT})
target_compile_definitions(clscope_cli PUBLIC CLSCOPE_VERSION="${PROJECT_VERSION}")
clscope_host_code(clscope_cli)

file(GLOB lessons CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/docs/course/[0-9]*.md)
file(GLOB examples CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/examples/course/*)
clscope_page(clscope_cli serve/page serve/assets.cpp.in
  LIBRARIES chart.js/chart.min.js marked/marked.min.js codemirror/lib/codemirror.js
            codemirror/lib/codemirror.css codemirror/mode/clike/clike.js
            codemirror/addon/runmode/runmode.js codemirror/addon/comment/comment.js
            codemirror/addon/edit/closebrackets.js codemirror/addon/edit/matchbrackets.js
  LESSONS ${lessons}
  EXAMPLES ${examples})

add_executable(clscope-launch player/main.cpp)
target_link_libraries(clscope-launch PRIVATE clscope_cli)
set_target_properties(clscope-launch PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CLSCOPE_PRIVATE_DIR})

add_executable(clscope main.cpp)
target_link_libraries(clscope PRIVATE clscope_cli)
add_dependencies(clscope clscope-launch clscope_driver)
# With the command itself, so that building it alone gives all that an installation needs.
add_custom_command(TARGET clscope POST_BUILD WORKING_DIRECTORY ${PROJECT_BINARY_DIR}
  BYPRODUCTS ${PROJECT_BINARY_DIR}/clscope.1 ${PROJECT_BINARY_DIR}/clscope.bash
  COMMAND clscope help --manual > clscope.1
  COMMAND clscope help --completion > clscope.bash)
