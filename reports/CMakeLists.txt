set(assets ${CMAKE_CURRENT_SOURCE_DIR}/src/html/page.css ${CMAKE_CURRENT_SOURCE_DIR}/src/html/page.js)
set(embedded_assets ${CMAKE_CURRENT_BINARY_DIR}/assets.cpp)
add_custom_command(OUTPUT ${embedded_assets}
  COMMAND ${CMAKE_COMMAND} "-DFILES=${assets}" -DOUTPUT=${embedded_assets}
          -P ${CMAKE_CURRENT_SOURCE_DIR}/embed_assets.cmake
  DEPENDS ${assets} embed_assets.cmake
  VERBATIM)

samebits_library(reports ${embedded_assets})
target_link_libraries(samebits_reports
  PRIVATE samebits::reference fmt::fmt nlohmann_json::nlohmann_json)
target_compile_definitions(samebits_reports PRIVATE
  "SAMEBITS_COMPILER=\"${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}\"")
samebits_sources(samebits_reports src/json/*.cpp src/html/*.cpp src/*.cpp COLD)
