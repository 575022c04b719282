samebits_library(reference)
# The tests put a copy with planted faults in this one's place.
samebits_sources(samebits_reference src/scalar/sfu.cpp HOT)
samebits_sources(samebits_reference src/scalar/*.cpp src/fill/*.cpp src/conj/*.cpp
  src/primitives/*.cpp src/dtype.cpp src/view.cpp HOT)
samebits_sources(samebits_reference src/recipes/*.cpp src/*.cpp HOT)
target_link_libraries(samebits_reference PRIVATE Threads::Threads)
target_compile_definitions(samebits_reference PRIVATE SAMEBITS_VECTOR=$<BOOL:${SAMEBITS_VECTOR}>
  SAMEBITS_VERSION="${PROJECT_VERSION}")

if(SAMEBITS_VECTOR)
  target_sources(samebits_reference PRIVATE
    src/vector/lane_plans.cpp
    src/vector/offsets.cpp
    src/vector/primitives.cpp
    src/vector/stream.cpp
    src/vector/tiles.cpp)
  # Left on, it moves each of Philox's shuffles down to its use, and the registers run out.
  set_source_files_properties(src/vector/stream.cpp PROPERTIES
    COMPILE_OPTIONS $<$<CXX_COMPILER_ID:GNU>:-fno-tree-ter>)
  target_link_libraries(samebits_reference PRIVATE hwy::hwy)
endif()
