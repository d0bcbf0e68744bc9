clscope_library(support SOURCES files.cpp host.cpp process.cpp spelling.cpp wording.cpp USES fmt::fmt)
clscope_host_code(clscope_support)
