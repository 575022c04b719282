if(SAMEBITS_HAS_CUDA)
  samebits_library(device
    src/buffer.cpp
    src/conj.cu
    src/device.cu
    src/fill.cu
    src/fill_tuned.cu
    src/flaggems.cu
    src/inputs.cu
    src/lanes.cu
    src/primitive.cu
    src/tiles.cu)
  set_target_properties(samebits_device PROPERTIES CUDA_RUNTIME_LIBRARY Static)
  target_link_libraries(samebits_device PRIVATE CUDA::cudart_static ${CMAKE_DL_LIBS})
else()
  samebits_library(device src/no_cuda.cpp)
endif()
target_sources(samebits_device PRIVATE src/fill_host.cpp)
target_link_libraries(samebits_device PUBLIC samebits::reference)
