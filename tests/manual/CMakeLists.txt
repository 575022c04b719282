enable_language(C)

file(GLOB pages CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/README.md ${PROJECT_SOURCE_DIR}/docs/*.md)
add_custom_command(OUTPUT examples.c examples.cpp
  COMMAND ${Python_EXECUTABLE} -B ${CMAKE_CURRENT_SOURCE_DIR}/write_sources.py
  DEPENDS pages.py write_sources.py ${pages}
  VERBATIM)

add_executable(manual_examples examples.c examples.cpp)
samebits_configure(manual_examples)
set_target_properties(manual_examples PROPERTIES C_STANDARD 99 C_EXTENSIONS OFF)
target_compile_options(manual_examples PRIVATE -O0 -Wall -Wno-unused)
target_link_libraries(manual_examples
  PRIVATE samebits::conformance samebits::device samebits::stats)

add_test(NAME manual.pytest
  COMMAND ${Python_EXECUTABLE} -m pytest ${CMAKE_CURRENT_SOURCE_DIR}
  WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
set_tests_properties(manual.pytest PROPERTIES
  LABELS manual
  ENVIRONMENT "PYTHONPATH=${PROJECT_BINARY_DIR}/python;MANUAL_EXAMPLES=$<TARGET_FILE:manual_examples>")
