# In parts, which ctest runs side by side. The last takes every file that the others leave.

set(launcher "")
if(SAMEBITS_SANITIZE)
  # Python is not instrumented, so the run-time libraries must be loaded before it starts.
  set(preload "")
  string(SUBSTRING ${SAMEBITS_SANITIZE} 0 1 initial)
  foreach(library lib${initial}san.so libstdc++.so)
    execute_process(COMMAND ${CMAKE_CXX_COMPILER} -print-file-name=${library}
      OUTPUT_VARIABLE path OUTPUT_STRIP_TRAILING_WHITESPACE)
    string(APPEND preload ${path}:)
  endforeach()
  # Python frees little when it exits.
  set(launcher ${sanitized} env LD_PRELOAD=${preload} LSAN_OPTIONS=detect_leaks=0)
endif()

function(python_test name)
  add_test(NAME python.${name}
    COMMAND ${launcher} ${Python_EXECUTABLE} -m pytest ${ARGN} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  set_tests_properties(python.${name} PROPERTIES
    LABELS python ENVIRONMENT PYTHONPATH=${PROJECT_BINARY_DIR}/python)
endfunction()

set(taken "")
function(python_part name)
  file(GLOB files CONFIGURE_DEPENDS ${ARGN})
  python_test(${name} ${files})
  list(TRANSFORM files PREPEND --ignore=)
  set(taken ${taken} ${files} PARENT_SCOPE)
endfunction()

python_part(browser test_report_page.py test_report_pictures.py)
python_part(reports test_report_diff.py test_report_formats.py test_report_json.py)
python_part(testing test_testing_*.py)
python_part(diagnosis test_diagnosis.py test_identify.py)
python_part(suite test_shards.py test_waivers.py test_worker.py)
python_test(rest ${CMAKE_CURRENT_SOURCE_DIR} ${taken})
if(SAMEBITS_SANITIZE)
  # They test the page's script, and the browser would inherit the sanitizer.
  set_tests_properties(python.browser PROPERTIES DISABLED ON)
endif()
