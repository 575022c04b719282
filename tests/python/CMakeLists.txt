# In parts, which ctest runs side by side. The last takes every file that the others leave.

function(python_test name)
  add_test(NAME python.${name}
    COMMAND ${Python_EXECUTABLE} -m pytest ${ARGN} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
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
python_part(suite test_shards.py test_waivers.py test_worker.py)
python_test(rest ${CMAKE_CURRENT_SOURCE_DIR} ${taken})
