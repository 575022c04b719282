#pragma once

// What the commands need of CLI11, which is too slow to compile for each of them to include.

#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

namespace CLI {  // NOLINT(readability-identifier-naming): it is CLI11's.
class App;
class Option;
}  // namespace CLI

namespace samebits::cli {

/// Carries out a command and gives the exit status.
using Action = std::function<int()>;
/// Is given a flag's value, and throws std::invalid_argument if it is bad.
using Take = std::function<void(const std::string&)>;

/// For a string, or an optional one.
template <typename Text>
Take into(Text& target) {
  return [&target](const std::string& text) { target = text; };
}

/// For whatever `parse` makes of the text.
template <typename Target, typename Parse>
Take into(Target& target, Parse parse) {
  return [&target, parse](const std::string& text) { target = parse(text); };
}

class Flag {
 public:
  explicit Flag(CLI::Option* option) : option_(option) {}

  void required() const;
  void needs(Flag other) const;
  void excludes(Flag other) const;
  /// The heading that it stands under in the help.
  void group(const std::string& heading) const;

 private:
  CLI::Option* option_;
};

/// The program, or one of its commands. Copies are handles on the same one.
class Parser {
 public:
  Parser(const std::string& name, const std::string& summary, const std::string& version);

  /// One with no summary is not in the help.
  Parser command(const std::string& name, const std::string& summary) const;

  /// What this command does. Returns the settings that `execute` will get, for the flags to fill.
  template <typename Settings>
  Settings& carries_out(int (*execute)(const Settings&)) const {
    const auto settings = std::make_shared<Settings>();
    on_chosen([execute, settings] { return execute(*settings); });
    return *settings;
  }

  // A name without dashes is a positional argument's.

  Flag value(const std::string& name, const std::string& placeholder, const std::string& help,
             Take take) const;
  Flag values(const std::string& name, const std::string& placeholder, const std::string& help,
              std::vector<std::string>& values) const;
  Flag toggle(const std::string& name, const std::string& help, bool& is_given) const;
  /// A positional argument that must be given.
  void argument(const std::string& name, const std::string& help, std::string& value) const;
  void footer(const std::string& text) const;

  /// Throws std::invalid_argument naming the word that is wrong.
  Action parse(std::span<const std::string> words) const;
  /// Whether the command that was named has this flag, and it was given.
  bool was_given(const std::string& flag) const;

 private:
  struct Program;

  void on_chosen(Action action) const;

  std::shared_ptr<Program> program_;
  CLI::App* app_;
};

}  // namespace samebits::cli
