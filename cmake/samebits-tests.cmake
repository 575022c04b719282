# samebits_add_plugin_test(NAME name PLUGIN target [REPORTS folder] [ARGS flags...])
#
# Adds a test that runs the suite on a plug-in, which its reports and waivers call NAME. It leaves
# NAME.json, NAME.html and NAME.xml in REPORTS, by default the current build folder. ARGS are those
# of `samebits run`.
function(samebits_add_plugin_test)
  cmake_parse_arguments(PARSE_ARGV 0 arg "" "NAME;PLUGIN;REPORTS" ARGS)
  if(NOT arg_NAME MATCHES "^[A-Za-z0-9_-]+$" OR NOT arg_PLUGIN OR arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "samebits_add_plugin_test takes a NAME of letters, digits, _ and -, "
      "a PLUGIN, and then only REPORTS and ARGS")
  endif()
  if(NOT arg_REPORTS)
    set(arg_REPORTS .)
  endif()
  cmake_path(ABSOLUTE_PATH arg_REPORTS BASE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR} NORMALIZE)
  file(MAKE_DIRECTORY ${arg_REPORTS})
  set(reports json html xml)
  list(TRANSFORM reports PREPEND --report=${arg_REPORTS}/${arg_NAME}.)
  add_test(NAME ${arg_NAME}
    COMMAND samebits::command run --backend ${arg_NAME}=$<TARGET_FILE:${arg_PLUGIN}>
            ${reports} ${arg_ARGS})
endfunction()
