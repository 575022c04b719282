# The fitting needs no GPU, so it is built and tested everywhere.
add_library(sfu_fit STATIC fit.cpp report.cpp)
samebits_configure(sfu_fit)
target_include_directories(sfu_fit PUBLIC . ${PROJECT_SOURCE_DIR}/reference/src)
target_link_libraries(sfu_fit PRIVATE Eigen3::Eigen fmt::fmt-header-only)

if(SAMEBITS_HAS_CUDA)
  add_executable(fit_sfu_tables main.cpp sample.cu)
  samebits_configure(fit_sfu_tables)
  target_include_directories(fit_sfu_tables PRIVATE ${PROJECT_SOURCE_DIR}/device/src)
  target_link_libraries(fit_sfu_tables
    PRIVATE sfu_fit samebits::device samebits::reports CLI11::CLI11 fmt::fmt-header-only)
endif()
