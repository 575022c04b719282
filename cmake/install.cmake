# Installs each library as a component of find_package(samebits), the command and samebits.pc.

include(CMakePackageConfigHelpers)
set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/samebits)

# Lets an installed file find the shared libraries, wherever the prefix is moved.
function(samebits_set_rpath target installed_in)
  file(RELATIVE_PATH to_libraries ${installed_in} ${CMAKE_INSTALL_FULL_LIBDIR})
  if(APPLE)
    set(origin @loader_path)
  else()
    set(origin $ORIGIN)
  endif()
  if(BUILD_SHARED_LIBS)
    set_property(TARGET ${target} APPEND PROPERTY INSTALL_RPATH ${origin}/${to_libraries})
  endif()
  set_property(TARGET ${target} PROPERTY INSTALL_RPATH_USE_LINK_PATH ON)
endfunction()

# Installs samebits::NAME, and appends to `needs` a line that lists the packages and the components
# that its users link.
function(samebits_install_library name)
  set(target samebits_${name})
  get_property(links TARGET ${target} PROPERTY INTERFACE_LINK_LIBRARIES)
  # A static library hands on all that it uses, but header-only libraries leave nothing to link.
  list(FILTER links EXCLUDE REGEX "LINK_ONLY:(Boost::headers|Eigen3::|nlohmann_json::|CLI11::)")
  set_property(TARGET ${target} PROPERTY INTERFACE_LINK_LIBRARIES ${links})

  get_property(own_links TARGET ${target} PROPERTY LINK_LIBRARIES)
  string(REGEX MATCHALL "samebits::[a-z_]+" components "${own_links}")
  list(TRANSFORM components REPLACE "samebits::" "")
  string(REGEX MATCHALL "[A-Za-z0-9_]+::" packages "${links}")
  list(TRANSFORM packages REPLACE "::" "")
  list(TRANSFORM packages REPLACE "^CUDA$" CUDAToolkit)
  list(REMOVE_ITEM packages samebits)
  list(REMOVE_DUPLICATES packages)
  string(APPEND needs "set(samebits_${name}_COMPONENTS ${components})\n"
    "set(samebits_${name}_PACKAGES ${packages})\n")

  samebits_set_rpath(${target} ${CMAKE_INSTALL_FULL_LIBDIR})
  get_property(folders TARGET ${target} PROPERTY INTERFACE_INCLUDE_DIRECTORIES)
  list(FILTER folders INCLUDE REGEX BUILD_INTERFACE)
  list(TRANSFORM folders REPLACE "^\\$<BUILD_INTERFACE:(.*)>$" "\\1/")
  install(DIRECTORY ${folders} TYPE INCLUDE PATTERN detail EXCLUDE)
  install(TARGETS ${target} EXPORT samebits-${name})
  install(EXPORT samebits-${name} NAMESPACE samebits:: DESTINATION ${package_dir})
  return(PROPAGATE needs)
endfunction()

function(samebits_install_pkg_config)
  set(pc_dir ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig)
  file(RELATIVE_PATH to_headers ${pc_dir} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
  set(requires "")
  set(runtime "")
  if(NOT BUILD_SHARED_LIBS)
    # There is no shared library to fall back on, so these must not wait for --static.
    set(runtime ${CMAKE_CXX_IMPLICIT_LINK_LIBRARIES})
    list(FILTER runtime INCLUDE REGEX "^(stdc\\+\\+|c\\+\\+|m)$")
    list(TRANSFORM runtime PREPEND -l)
    list(APPEND runtime ${CMAKE_THREAD_LIBS_INIT})
    list(JOIN runtime " " runtime)
    if(SAMEBITS_VECTOR)
      set(requires libhwy)
    endif()
  endif()
  configure_file(cmake/samebits.pc.in samebits.pc @ONLY)
  install(FILES ${PROJECT_BINARY_DIR}/samebits.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endfunction()

set(needs "")
get_property(libraries GLOBAL PROPERTY SAMEBITS_LIBRARIES)
foreach(library IN LISTS libraries)
  samebits_install_library(${library})
endforeach()

install(TARGETS samebits_c EXPORT samebits-reference)

file(RELATIVE_PATH to_prefix ${CMAKE_INSTALL_FULL_LIBDIR}/cmake/samebits ${CMAKE_INSTALL_PREFIX})
configure_file(cmake/samebits-config.cmake.in samebits-config.cmake @ONLY)
write_basic_package_version_file(samebits-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES
  ${PROJECT_BINARY_DIR}/samebits-config.cmake
  ${PROJECT_BINARY_DIR}/samebits-config-version.cmake
  cmake/Findlibzip.cmake
  DESTINATION ${package_dir})
samebits_install_pkg_config()
install(FILES LICENSE NOTICE DESTINATION ${CMAKE_INSTALL_DATADIR}/doc/samebits)

if(TARGET samebits)
  samebits_set_rpath(samebits ${CMAKE_INSTALL_FULL_BINDIR})
  install(TARGETS samebits samebits_plugin EXPORT samebits-command)
  install(EXPORT samebits-command NAMESPACE samebits:: DESTINATION ${package_dir})
  install(FILES cmake/samebits-tests.cmake DESTINATION ${package_dir})
  install(FILES schema/report.schema.json DESTINATION ${CMAKE_INSTALL_DATADIR}/samebits)
endif()
