# Instruments every target, plug-ins and fetched dependencies too, as SAMEBITS_SANITIZE says.

if(SAMEBITS_SANITIZE STREQUAL address)
  set(sanitizer_options -fsanitize=address -fsanitize=undefined -fsanitize=float-cast-overflow
    -fno-sanitize-recover=all)
  # Not for CUDA, whose device code cannot call the standard library's handler.
  add_compile_definitions($<$<COMPILE_LANGUAGE:CXX>:_GLIBCXX_ASSERTIONS>)
elseif(SAMEBITS_SANITIZE STREQUAL thread)
  set(sanitizer_options -fsanitize=thread)
else()
  message(FATAL_ERROR "SAMEBITS_SANITIZE must be address, thread or OFF, not '${SAMEBITS_SANITIZE}'")
endif()

add_link_options(${sanitizer_options})
foreach(option IN LISTS sanitizer_options ITEMS -fno-omit-frame-pointer)
  add_compile_options($<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=>${option})
endforeach()
