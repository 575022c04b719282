#pragma once

// Other people's words in XML, HTML and Markdown, where they must stay words.

#include <string>
#include <string_view>

namespace samebits::reports {

/// One line for the text or a quoted attribute of an XML or HTML element.
std::string escaped(std::string_view text);

/// One line of Markdown, cut short if it is long. It must not start a line.
std::string markdown_escaped(std::string_view text);

/// Whether it may become a link: an address of HTTP or HTTPS, in a URL's own characters.
bool is_web_address(std::string_view text);

}  // namespace samebits::reports
