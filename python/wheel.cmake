# The install component `python`: what a wheel holds beside the Python sources. An ordinary install
# leaves it out.

set(for_wheel COMPONENT python EXCLUDE_FROM_ALL)
install(TARGETS samebits_core LIBRARY DESTINATION samebits ${for_wheel})
install(TARGETS samebits RUNTIME DESTINATION samebits/bin ${for_wheel})
install(FILES ${PROJECT_SOURCE_DIR}/conformance/include/samebits/plugin.h
  DESTINATION samebits/include/samebits ${for_wheel})

# Few machines have these, and distributions differ in their sonames. Fetched ones are static.
if(CMAKE_SYSTEM_NAME STREQUAL Linux)
  foreach(library hwy::hwy hwy::hwy_contrib fmt::fmt)
    if(TARGET ${library})
      get_target_property(type ${library} TYPE)
      if(type STREQUAL SHARED_LIBRARY)
        install(FILES $<TARGET_FILE:${library}> RENAME $<TARGET_SONAME_FILE_NAME:${library}>
          DESTINATION samebits/lib ${for_wheel})
      endif()
    endif()
  endforeach()
  # A find module's target does not know its soname, which is the real name up to the first number.
  if(libzip_LIBRARY MATCHES "\\.so$")
    file(REAL_PATH ${libzip_LIBRARY} library)
    string(REGEX MATCH "libzip\\.so\\.[0-9]+" soname ${library})
    install(FILES ${library} RENAME ${soname} DESTINATION samebits/lib ${for_wheel})
  endif()
  set_property(TARGET samebits_core APPEND PROPERTY INSTALL_RPATH $ORIGIN/lib)
  set_property(TARGET samebits APPEND PROPERTY INSTALL_RPATH $ORIGIN/../lib)
endif()
set_target_properties(samebits_core samebits PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)

include(${CMAKE_CURRENT_LIST_DIR}/licences.cmake)
