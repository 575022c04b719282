samebits_room(suite samebits_audit samebits_check samebits::device)
target_include_directories(${room} PRIVATE ../include ${PROJECT_SOURCE_DIR}/reports/src/json)
target_link_libraries(${room}
  PRIVATE Eigen3::Eigen nlohmann_json::nlohmann_json OpenSSL::Crypto Threads::Threads)

file(GLOB vector_files CONFIGURE_DEPENDS ../vectors/*.json)
set(embedded_vectors ${CMAKE_CURRENT_BINARY_DIR}/vectors.cpp)
add_custom_command(OUTPUT ${embedded_vectors}
  COMMAND ${CMAKE_COMMAND} "-DFILES=${vector_files}" -DOUTPUT=${embedded_vectors}
          -P ${CMAKE_CURRENT_SOURCE_DIR}/embed_vectors.cmake
  DEPENDS ${vector_files} embed_vectors.cmake
  VERBATIM)
# A rule serves only the targets of its own folder.
add_custom_target(samebits_vectors DEPENDS ${embedded_vectors})
add_dependencies(${room} samebits_vectors)
target_sources(${room} PRIVATE ${embedded_vectors})

# Only the headers of toml++, even where a system builds it as a library, so that nothing more is
# needed at run time. Optimising them takes long and gains nothing on a file of a few lines.
target_include_directories(${room} SYSTEM PRIVATE
  $<TARGET_PROPERTY:tomlplusplus::tomlplusplus,INTERFACE_INCLUDE_DIRECTORIES>)
target_compile_definitions(${room} PRIVATE TOML_ENABLE_FORMATTERS=0)
samebits_sources(${room} src/waivers/file.cpp ALONE OPTIONS -O0)

samebits_sources(${room} src/sweep/inputs.cpp src/sweep/distance.cpp HOT)
samebits_sources(${room} src/*/*.cpp COLD)
