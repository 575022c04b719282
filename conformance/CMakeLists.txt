# One library of four rooms. A room's include path has only the rooms and libraries that it names,
# so the compiler refuses an include that points the wrong way.

samebits_library(conformance)
target_link_libraries(samebits_conformance
  PUBLIC samebits::reference samebits::reports
  PRIVATE samebits::device samebits::stats fmt::fmt libzip::zip OpenSSL::Crypto Threads::Threads
          ${CMAKE_DL_LIBS})

# samebits_room(NAME DEPENDENCIES...) makes samebits_NAME from the current folder.
function(samebits_room name)
  set(target samebits_${name})
  add_library(${target} OBJECT)
  samebits_configure(${target})
  if(BUILD_SHARED_LIBS)
    set_target_properties(${target} PROPERTIES
      CXX_VISIBILITY_PRESET default)
  endif()
  target_include_directories(${target} PUBLIC include src)
  target_link_libraries(${target} PUBLIC ${ARGN})
  target_sources(samebits_conformance PRIVATE $<TARGET_OBJECTS:${target}>)
  target_include_directories(samebits_conformance
    PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
endfunction()

add_subdirectory(arrays)
add_subdirectory(check)
add_subdirectory(audit)
add_subdirectory(suite)

# All that a plug-in needs is a header.
add_library(samebits_plugin INTERFACE)
add_library(samebits::plugin ALIAS samebits_plugin)
set_target_properties(samebits_plugin PROPERTIES EXPORT_NAME plugin)
target_include_directories(samebits_plugin INTERFACE
  $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)

# For the tests and the bindings, which look behind the public headers.
add_library(samebits_internals INTERFACE)
target_include_directories(samebits_internals INTERFACE arrays/src check/src audit/src suite/src)
target_link_libraries(samebits_internals INTERFACE samebits::conformance)
