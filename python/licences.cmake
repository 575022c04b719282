# Puts in the wheel the licence of each library that it carries or has compiled in. The texts come
# from the very copy that the build uses: the fetched sources, or the installed package.

function(samebits_install_licences name)
  if(NOT ARGN)
    # An ordinary build makes no wheel, so only the install has reason to say it.
    install(CODE "message(WARNING \"samebits found no licence text of ${name}: add it before you \
pass this wheel on\")" ${for_wheel})
  endif()
  foreach(file IN LISTS ARGN)
    cmake_path(GET file FILENAME file_name)
    file(REAL_PATH ${file} file)
    install(FILES ${file} RENAME ${file_name} DESTINATION samebits/licenses/${name} ${for_wheel})
    # Debian keeps one copy of the common texts, and its packages point there.
    file(READ ${file} text)
    string(REGEX MATCHALL "/usr/share/common-licenses/[A-Za-z0-9.-]*[A-Za-z0-9]" common "${text}")
    list(REMOVE_DUPLICATES common)
    install(FILES ${common} DESTINATION samebits/licenses/${name} OPTIONAL ${for_wheel})
  endforeach()
endfunction()

# `debian` and `others` are patterns on the package's name, for Debian and for other systems.
function(samebits_licences_of name target debian others)
  FetchContent_GetProperties(${name} SOURCE_DIR sources)
  if(sources)
    file(GLOB files LIST_DIRECTORIES false ${sources}/LICENSE* ${sources}/COPYING*)
  else()
    get_target_property(folders ${target} INTERFACE_INCLUDE_DIRECTORIES)
    list(GET folders 0 prefix)
    string(REGEX REPLACE "/include(/[^/]*)?$" "" prefix "${prefix}")
    file(GLOB files LIST_DIRECTORIES false ${prefix}/share/doc/${debian}/copyright
      ${prefix}/share/licenses/${others}/* ${prefix}/opt/${others}/LICENSE*)
  endif()
  samebits_install_licences(${name} ${files})
endfunction()

if(SAMEBITS_VECTOR)
  samebits_licences_of(hwy hwy::hwy libhwy-dev highway)
endif()
samebits_licences_of(Boost Boost::headers "libboost[0-9]*[0-9]-dev" boost)
samebits_licences_of(CLI11 CLI11::CLI11 libcli11-dev "cli11*")
samebits_licences_of(Eigen3 Eigen3::Eigen libeigen3-dev "eigen*")
samebits_licences_of(fmt fmt::fmt libfmt-dev fmt)
samebits_licences_of(libzip libzip::zip libzip-dev libzip)
samebits_licences_of(nlohmann_json nlohmann_json::nlohmann_json nlohmann-json3-dev "nlohmann?json")
samebits_licences_of(tomlplusplus tomlplusplus::tomlplusplus libtomlplusplus-dev tomlplusplus)
# auditwheel adds these two.
samebits_licences_of(OpenSSL OpenSSL::Crypto libssl-dev "openssl*")
samebits_licences_of(bzip2 libzip::zip libbz2-1.0 "bzip2*")

cmake_path(SET nanobind_root NORMALIZE ${nanobind_DIR}/..)
file(GLOB files ${nanobind_root}/../nanobind-*.dist-info/licenses/* ${nanobind_root}/LICENSE)
samebits_install_licences(nanobind ${files})

# nanobind brings this hash map, whose only licence text is the comment that opens its header.
set(files "")
set(header ${nanobind_root}/ext/robin_map/include/tsl/robin_map.h)
if(EXISTS ${header})
  file(READ ${header} text)
  string(FIND "${text}" "#ifndef" end)
  string(SUBSTRING "${text}" 0 ${end} text)
  set(files ${CMAKE_CURRENT_BINARY_DIR}/robin_map/LICENSE)
  file(WRITE ${files} "${text}")
endif()
samebits_install_licences(robin_map ${files})

if(SAMEBITS_HAS_CUDA)
  # As NVIDIA's installer, its wheels, its Debian packages and Debian's own lay it out.
  cmake_path(GET CUDAToolkit_BIN_DIR PARENT_PATH toolkit)
  set(runtime nvidia_cuda_runtime-*.dist-info/licenses/*)
  file(GLOB files ${toolkit}/EULA.txt ${toolkit}/../../${runtime} ${toolkit}/*/${runtime}
    /usr/share/doc/cuda-cudart-${CUDAToolkit_VERSION_MAJOR}-${CUDAToolkit_VERSION_MINOR}/copyright
    ${toolkit}/share/doc/nvidia-cuda-dev/copyright)
  samebits_install_licences(cudart ${files})
endif()
