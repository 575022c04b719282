# The reference alone, with the two programs that hold it to the recordings and to itself.
cmake_minimum_required(VERSION 3.25)
project(platform LANGUAGES CXX)

set(tests ${CMAKE_CURRENT_SOURCE_DIR}/../../..)
add_subdirectory(${tests}/.. samebits)
find_package(GTest REQUIRED CONFIG)

add_executable(replay ${tests}/packaging/consumer/replay.cpp)
add_executable(property_test ${tests}/reference/property_test.cpp)
target_include_directories(property_test PRIVATE ${tests})
target_link_libraries(property_test PRIVATE GTest::gtest_main)
foreach(program replay property_test)
  # The time goes to the library, which alone is under test.
  target_compile_options(${program} PRIVATE -O0 -g0)
  target_link_libraries(${program} PRIVATE samebits::reference)
endforeach()
