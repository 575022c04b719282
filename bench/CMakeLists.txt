add_executable(samebits_bench
  main.cpp
  random123.cpp
  ratio_reporter.cpp)
samebits_configure(samebits_bench)
target_link_libraries(samebits_bench PRIVATE samebits::reference benchmark::benchmark fmt::fmt)
# The peer gets its best build. samebits stays the portable one that users install.
set_source_files_properties(random123.cpp PROPERTIES
  COMPILE_OPTIONS "-O3;-march=native;-ffp-contract=fast")

add_subdirectory(gpu)
add_subdirectory(ks)
