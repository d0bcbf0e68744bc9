# The model of the card, with sampling. It counts, and cannot include sim/analysis.
clscope_library(timing_model
  SOURCES
    active_launch.cpp chip.cpp dependences.cpp detail_recorder.cpp dispatcher.cpp timed_kernel.cpp
    cu/barrier.cpp cu/coalescer.cpp cu/group_processor.cpp cu/instruction_cache.cpp
    cu/issue_cost.cpp
    cu/lds.cpp cu/lds_banks.cpp cu/load_store_unit.cpp cu/scalar_memory_unit.cpp cu/sequencer.cpp
    memory/cache.cpp memory/cache_hierarchy.cpp memory/dma.cpp memory/dram_channel.cpp
    memory/host_link.cpp memory/uncached_paths.cpp memory/video_memory.cpp
    sampling/cache_warming.cpp sampling/demand.cpp sampling/estimate_cache.cpp
    sampling/extrapolation.cpp sampling/group_sampler.cpp sampling/loop_bounds.cpp
    sampling/probes.cpp sampling/rehearsal.cpp sampling/repeat_cache.cpp
    sampling/sample_windows.cpp sampling/slow_groups.cpp
    trace/access_planner.cpp trace/launch_traces.cpp trace/tracer.cpp trace/turn_queue.cpp
  USES clscope_arch clscope_exec clscope_results)

# The Machine, which runs jobs on the model and has sim/analysis explain what it counted.
clscope_library(timing
  SOURCES launch_job.cpp machine.cpp
  USES clscope_analysis clscope_timing_model)
