# samebits_plugin(TARGET SOURCE) builds NAME.so from NAME.c. A plug-in needs the header alone.
function(samebits_plugin target source)
  add_library(${target} MODULE ${source})
  cmake_path(GET source STEM name)
  set_target_properties(${target} PROPERTIES OUTPUT_NAME ${name} PREFIX "" SUFFIX .so
    C_STANDARD 99 C_EXTENSIONS OFF C_VISIBILITY_PRESET hidden)
  target_compile_options(${target} PRIVATE
    -Wall -Wextra -Wpedantic -Wconversion $<$<BOOL:${SAMEBITS_WERROR}>:-Werror>)
  target_link_libraries(${target} PRIVATE samebits::plugin m)
endfunction()

samebits_plugin(example_plugin example.c)
samebits_plugin(sampler_plugin sampler.c)
