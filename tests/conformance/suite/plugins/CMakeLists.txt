samebits_plugin(faulty_plugin faulty.c)
target_include_directories(faulty_plugin PRIVATE ${PROJECT_SOURCE_DIR}/examples/plugin)
target_compile_definitions(faulty_plugin PRIVATE _POSIX_C_SOURCE=200809L)
samebits_plugin(faulty_sampler_plugin faulty_sampler.c)
target_include_directories(faulty_sampler_plugin PRIVATE ${PROJECT_SOURCE_DIR}/examples/plugin)
target_compile_definitions(faulty_sampler_plugin PRIVATE _POSIX_C_SOURCE=200809L)
samebits_plugin(no_entry_plugin no_entry.c)
# Its test compiles it anew. This holds it to the warnings and the lint.
samebits_plugin(stored_plugin ${PROJECT_SOURCE_DIR}/tests/data/stored/plugin.c)

samebits_test(plugin_test LABEL cli
  SOURCES
    ${PROJECT_SOURCE_DIR}/tests/cli/program.cpp
    export_test.cpp
    plugin_test.cpp
    sampler_test.cpp
  LIBRARIES samebits::reports nlohmann_json::nlohmann_json)
target_compile_definitions(plugin_test PRIVATE
  SAMEBITS_PROGRAM_DIR="$<TARGET_FILE_DIR:samebits>"
  EXAMPLE_PLUGIN="$<TARGET_FILE:example_plugin>"
  FAULTY_PLUGIN="$<TARGET_FILE:faulty_plugin>"
  SAMPLER_PLUGIN="$<TARGET_FILE:sampler_plugin>"
  FAULTY_SAMPLER_PLUGIN="$<TARGET_FILE:faulty_sampler_plugin>"
  NO_ENTRY_PLUGIN="$<TARGET_FILE:no_entry_plugin>")
add_dependencies(plugin_test samebits example_plugin faulty_plugin no_entry_plugin
  sampler_plugin faulty_sampler_plugin)
