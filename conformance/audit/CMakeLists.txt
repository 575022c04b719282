samebits_room(audit samebits_arrays samebits::stats)
samebits_sources(${room} src/sample/statistics.cpp src/sample/null_hypothesis.cpp
  src/sample/repetition.cpp src/sample/position.cpp src/sample/element_laws.cpp src/sample/quantiles.cpp
  src/live/driver.cpp src/live/twins.cpp HOT)
samebits_sources(${room} src/audit_result.cpp src/law_reader.cpp src/sample/files.cpp
  src/sample/structure.cpp src/sample/verdict.cpp src/live/contract.cpp src/live/examination.cpp
  src/live/findings.cpp src/live/live_audit.cpp src/live/shrink.cpp COLD)
samebits_sources(${room} src/sample/*.cpp src/*.cpp src/live/*.cpp src/transform/*.cpp)
