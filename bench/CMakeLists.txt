add_executable(samebits_bench
  main.cpp
  mkl.cpp
  random123.cpp
  ratio_reporter.cpp)
samebits_configure(samebits_bench)
target_link_libraries(samebits_bench PRIVATE samebits::reference benchmark::benchmark fmt::fmt)
# The peer gets its best build. samebits stays the portable one that users install.
set_source_files_properties(random123.cpp PROPERTIES
  COMPILE_OPTIONS "-O3;-march=native;-ffp-contract=fast")

# Where `./dev bench` installs it.
set(mkl ${PROJECT_BINARY_DIR}/venv-bench)
if(EXISTS ${mkl}/lib/libmkl_core.a)
  target_compile_definitions(samebits_bench PRIVATE SAMEBITS_MKL)
  target_include_directories(samebits_bench SYSTEM PRIVATE ${mkl}/include)
  target_link_libraries(samebits_bench PRIVATE -Wl,--start-group ${mkl}/lib/libmkl_intel_lp64.a
    ${mkl}/lib/libmkl_sequential.a ${mkl}/lib/libmkl_core.a -Wl,--end-group ${CMAKE_DL_LIBS})
endif()

add_subdirectory(gpu)
add_subdirectory(ks)
