clscope_library(claims SOURCES claims.cpp USES clscope_isa clscope_kernels clscope_vliw)
clscope_tests(isa SOURCES terascale_test.cpp verify_test.cpp USES clscope_claims)
