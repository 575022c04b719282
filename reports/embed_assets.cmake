# cmake -DFILES=... -DOUTPUT=... -P embed_assets.cmake: defines the functions of src/html/assets.hpp.

# Of the 64 hex digits of a SHA-256.
function(to_base64 hex result)
  set(digits ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/)
  set(text "")
  foreach(bit RANGE 0 252 6)
    math(EXPR start "${bit} / 4")
    string(SUBSTRING "${hex}0" ${start} 2 pair)
    math(EXPR value "(0x${pair} >> (2 - ${bit} % 4)) & 63")
    string(SUBSTRING ${digits} ${value} 1 digit)
    string(APPEND text ${digit})
  endforeach()
  set(${result} "${text}=" PARENT_SCOPE)
endfunction()

set(functions "")
foreach(path IN LISTS FILES)
  cmake_path(GET path FILENAME name)
  string(MAKE_C_IDENTIFIER ${name} name)
  file(READ "${path}" text)
  string(SHA256 hex "${text}")
  to_base64(${hex} hash)
  string(APPEND functions "Asset ${name}() { return {R\"asset(${text})asset\", \"${hash}\"}; }\n\n")
endforeach()

file(WRITE "${OUTPUT}" "#include \"html/assets.hpp\"

namespace samebits::reports::html {

${functions}}  // namespace samebits::reports::html
")
