samebits_room(check samebits_arrays samebits::stats)
target_link_libraries(${room} PRIVATE Threads::Threads)
# Nothing reads errno or the exception flags, and without them the bounds' loops become vector code.
target_compile_options(${room} PRIVATE
  "$<$<CXX_COMPILER_ID:GNU,Clang,AppleClang>:-fno-math-errno;-fno-trapping-math>")
samebits_sources(${room} src/compare.cpp src/bounds/*.cpp src/diagnosis/fit.cpp
  src/diagnosis/offset_search.cpp src/diagnosis/permutation.cpp src/diagnosis/survey.cpp
  src/inference/dependence.cpp src/inference/formula.cpp
  src/inference/philox_call.cpp src/inference/rounding.cpp src/inference/affine_fit.cpp
  src/inference/word_search.cpp src/identify/cells.cpp src/identify/sieve.cpp HOT)
samebits_sources(${room} src/*/*.cpp src/*.cpp COLD)
