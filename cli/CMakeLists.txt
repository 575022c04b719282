# Optimising CLI11 takes most of a minute and saves microseconds. It is linked last, or the whole
# program would get its unoptimised copies of the standard library's templates.
add_library(samebits_parser STATIC)
samebits_configure(samebits_parser)
target_link_libraries(samebits_parser PRIVATE samebits::reference CLI11::CLI11 fmt::fmt)
samebits_sources(samebits_parser parser.cpp ALONE OPTIONS -O0)

add_executable(samebits)
add_executable(samebits::command ALIAS samebits)
set_target_properties(samebits PROPERTIES EXPORT_NAME command)
samebits_configure(samebits)
target_link_libraries(samebits PRIVATE samebits::conformance samebits_parser fmt::fmt Threads::Threads)
file(GLOB commands CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cpp)
list(REMOVE_ITEM commands parser.cpp)
samebits_sources(samebits ${commands} COLD)
