clscope_library(support
  SOURCES
    braces.cpp byte_set.cpp descriptor.cpp files.cpp host.cpp mapped_copy.cpp process.cpp
    served_folder.cpp spelling.cpp text.cpp wording.cpp
  USES fmt::fmt Boost::headers)
clscope_host_code(clscope_support)
