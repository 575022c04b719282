add_library(samebits_ks_bridge MODULE bridge.cpp)
samebits_configure(samebits_ks_bridge)
target_link_libraries(samebits_ks_bridge PRIVATE samebits::stats)
