target_sources(clscope_sim PRIVATE loaded_program.cpp)
