samebits_room(audit samebits_arrays samebits::stats)
samebits_sources(${room} src/sample/statistics.cpp src/sample/null_hypothesis.cpp
  src/sample/repetition.cpp src/sample/position.cpp src/sample/element_laws.cpp src/sample/quantiles.cpp
  src/live/driver.cpp src/live/twins.cpp HOT)
samebits_sources(${room} src/*/*.cpp src/*.cpp COLD)
