#pragma once

// The commands, each of which declares its flags in its own source, and what they all use.

#include <span>
#include <string>
#include <string_view>

#include "parser.hpp"

namespace samebits::cli {

inline constexpr int kExitPass = 0;
inline constexpr int kExitFail = 1;
inline constexpr int kExitError = 2;

/// The program's arguments, which a report records.
using Words = std::span<const std::string>;

void add_run(const Parser& program, Words words);
void add_generate(const Parser& program);
void add_check(const Parser& program, Words words);
void add_identify(const Parser& program, Words words);
void add_audit(const Parser& program, Words words);
void add_report(const Parser& program, Words words);
void add_attention(const Parser& program);
void add_list(const Parser& program);
void add_export(const Parser& program);
/// What `run` starts to load a plug-in.
void add_worker(const Parser& program);

/// The very program that is running, where the system can tell; otherwise the one on the PATH.
std::string this_program();

/// Writes all of `text` to standard output, or throws.
void print(std::string_view text);
/// One line on standard error.
void complain(std::string_view message);
/// Prints the message of the exception that is being handled.
void complain_of_exception();

}  // namespace samebits::cli
