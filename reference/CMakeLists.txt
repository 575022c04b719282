samebits_library(reference)
# The tests put a copy with planted faults in this one's place.
samebits_sources(samebits_reference src/scalar/sfu.cpp HOT ALONE)
samebits_sources(samebits_reference src/scalar/*.cpp src/fill/*.cpp src/conj/*.cpp
  src/primitives/*.cpp src/*.cpp
  # These are most of the cost of a small call.
  src/recipes/recipe.cpp src/recipes/arguments.cpp src/recipes/parameter.cpp src/recipes/value.cpp
  src/recipes/generator.cpp src/recipes/torch.cpp src/recipes/torch_layout.cpp HOT)
samebits_sources(samebits_reference src/recipes/*.cpp COLD)
target_link_libraries(samebits_reference PRIVATE Threads::Threads)
target_compile_definitions(samebits_reference PRIVATE SAMEBITS_VECTOR=$<BOOL:${SAMEBITS_VECTOR}>
  SAMEBITS_VERSION="${PROJECT_VERSION}")

if(SAMEBITS_VECTOR)
  # Left on, GCC's pass moves each of Philox's shuffles down to its use, and the registers run out.
  samebits_sources(samebits_reference src/vector/forms.cpp HOT ALONE
    OPTIONS $<$<CXX_COMPILER_ID:GNU>:-fno-tree-ter>)
  target_link_libraries(samebits_reference PRIVATE hwy::hwy)
endif()

# The C API alone, which leaves its user's C++ standard as it is.
add_library(samebits_c INTERFACE)
add_library(samebits::c ALIAS samebits_c)
set_target_properties(samebits_c PROPERTIES EXPORT_NAME c)
target_link_libraries(samebits_c INTERFACE $<LINK_ONLY:samebits_reference>)
target_include_directories(samebits_c INTERFACE
  $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)

add_custom_target(samebits_amalgamation
  COMMAND ${CMAKE_COMMAND} -DOUT=${PROJECT_BINARY_DIR}/amalgamation -DVERSION=${PROJECT_VERSION}
    -P ${PROJECT_SOURCE_DIR}/cmake/amalgamate.cmake
  VERBATIM)
