#pragma once

// page.css and page.js, which embed_assets.cmake builds in.

#include <string_view>

namespace samebits::reports::html {

struct Asset {
  std::string_view text;
  /// Its SHA-256 in base 64, by which the page's policy allows it and nothing else.
  std::string_view hash;
};

Asset page_css();
Asset page_js();

}  // namespace samebits::reports::html
