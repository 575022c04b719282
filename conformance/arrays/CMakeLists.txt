samebits_room(arrays samebits::reference samebits::reports fmt::fmt)
target_link_libraries(${room} PRIVATE nlohmann_json::nlohmann_json libzip::zip)
samebits_sources(${room} src/*.cpp src/files/fortran_order.cpp src/files/retype.cpp
  src/files/text/*.cpp HOT)
samebits_sources(${room} src/files/*.cpp COLD)
