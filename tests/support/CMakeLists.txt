feldspar_library(test_support USES simulate)
target_link_libraries(feldspar_test_support PUBLIC GTest::gtest_main)
