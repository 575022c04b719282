# One library of four rooms. A room's include path has only the rooms and libraries that it names,
# so the compiler refuses an include that points the wrong way.

samebits_library(conformance)
target_link_libraries(samebits_conformance
  PUBLIC samebits::reference samebits::reports
  PRIVATE samebits::device samebits::stats fmt::fmt libzip::zip OpenSSL::Crypto Threads::Threads
          ${CMAKE_DL_LIBS})

# samebits_room(NAME DEPENDENCIES...) sets `room` to the target for the current folder. Only those who
# work on the code need the walls. For others the rooms are one target, and share their batches.
function(samebits_room name)
  set(room samebits_${name})
  if(NOT SAMEBITS_TESTS)
    set(room samebits_rooms)
    list(FILTER ARGN EXCLUDE REGEX ^samebits_)
  endif()
  if(NOT TARGET ${room})
    add_library(${room} OBJECT)
    samebits_configure(${room})
    if(BUILD_SHARED_LIBS)
      set_target_properties(${room} PROPERTIES CXX_VISIBILITY_PRESET default)
    endif()
    target_sources(samebits_conformance PRIVATE $<TARGET_OBJECTS:${room}>)
  endif()
  target_include_directories(${room} PUBLIC include src)
  target_link_libraries(${room} PUBLIC ${ARGN})
  target_include_directories(samebits_conformance
    PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
  return(PROPAGATE room)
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
