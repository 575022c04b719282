# The target samebits_python makes this folder of the build tree fit for PYTHONPATH.
set(package ${CMAKE_CURRENT_BINARY_DIR}/samebits)

# In a domain of its own, its way with exceptions reaches no other module's.
nanobind_add_module(samebits_core NB_SUPPRESS_WARNINGS NB_DOMAIN samebits STABLE_ABI)
get_target_property(nanobind_library samebits_core LINK_LIBRARIES)
list(FILTER nanobind_library INCLUDE REGEX ^nanobind)
set_target_properties(${nanobind_library} PROPERTIES
  UNITY_BUILD ${SAMEBITS_BATCHES} UNITY_BUILD_BATCH_SIZE 0)
target_compile_options(${nanobind_library} PRIVATE $<$<CONFIG:Release>:-O1>)
samebits_sources(samebits_core src/*.cpp)
samebits_configure(samebits_core)
set_target_properties(samebits_core PROPERTIES
  OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY $<1:${package}>)
target_link_libraries(samebits_core
  PRIVATE samebits_internals fmt::fmt nlohmann_json::nlohmann_json)
if(CMAKE_SYSTEM_NAME STREQUAL Linux)
  # PyTorch brings a CUDA runtime and an fmt of its own into the process.
  target_link_options(samebits_core PRIVATE LINKER:--exclude-libs,ALL)
endif()

# Links, so that an edit of the Python sources needs no build.
file(MAKE_DIRECTORY ${package}/bin)
file(GLOB entries CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/samebits samebits/*)
list(REMOVE_ITEM entries __pycache__)
foreach(entry IN LISTS entries)
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/samebits/${entry} ${package}/${entry} SYMBOLIC)
endforeach()
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/conformance/include ${package}/include SYMBOLIC)
file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/pytest_samebits
  ${CMAKE_CURRENT_BINARY_DIR}/pytest_samebits SYMBOLIC)

add_custom_target(samebits_python ALL
  COMMAND ${CMAKE_COMMAND} -E create_symlink $<TARGET_FILE:samebits> ${package}/bin/samebits
  VERBATIM)
add_dependencies(samebits_python samebits_core samebits)

include(wheel.cmake)
