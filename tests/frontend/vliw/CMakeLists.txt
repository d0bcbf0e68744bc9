clscope_tests(vliw SOURCES listing.cpp packer_test.cpp rule_checker.cpp
              USES clscope_claims fmt::fmt)
target_compile_definitions(test_vliw PRIVATE SOURCE_DIR="${PROJECT_SOURCE_DIR}")
add_test(NAME vliw_against_r600
         COMMAND ${PROJECT_SOURCE_DIR}/bench/packing.py --build ${PROJECT_BINARY_DIR}
                 ${PROJECT_SOURCE_DIR}/bench/speed.cl)
