samebits_library(reports
  src/json.cpp
  src/json_reader.cpp
  src/output_file.cpp
  src/pictures.cpp
  src/pictures_json.cpp
  src/report.cpp
  src/terminal.cpp
  src/text.cpp)
target_link_libraries(samebits_reports PRIVATE fmt::fmt nlohmann_json::nlohmann_json)
