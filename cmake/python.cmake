# Sets SAMEBITS_HAS_PYTHON when there is a Python with its headers and nanobind.

find_package(Python 3.11 QUIET COMPONENTS Interpreter Development.Module ${SKBUILD_SABI_COMPONENT})
if(Python_FOUND)
  execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
    OUTPUT_VARIABLE nanobind_folder OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
  find_package(nanobind 3 CONFIG QUIET HINTS ${nanobind_folder})
endif()

if(nanobind_FOUND)
  set(SAMEBITS_HAS_PYTHON ON)
elseif(SKBUILD)
  message(FATAL_ERROR "The Python package needs Python 3.11 or later with its headers "
    "(apt install python3-dev), and nanobind 3")
else()
  set(SAMEBITS_HAS_PYTHON OFF)
  message(STATUS "samebits: building without the Python package, which needs nanobind 3")
endif()
