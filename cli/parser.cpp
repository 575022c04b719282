#include "parser.hpp"

#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <functional>
#include <stdexcept>
#include <utility>

#include "commands.hpp"
#include "samebits/detail/names.hpp"

namespace samebits::cli {
namespace {

constexpr std::size_t kHelpWidth = 100;
/// CLI11 indents a flag's help by 30.
constexpr std::size_t kFlagHelpWidth = kHelpWidth - 30;

std::string wrapped(std::string text, std::size_t width) {
  for (std::size_t line = 0; line + width < text.size();) {
    std::size_t end = text.find('\n', line);
    if (end > line + width) {
      end = text.rfind(' ', line + width);
      if (end == std::string::npos || end < line) {
        break;
      }
      text[end] = '\n';
    }
    line = end + 1;
  }
  return text;
}

/// Any text at all replaces CLI11's own notes, such as the flags that this one excludes.
Flag shown_with(CLI::Option* option, const std::string& placeholder) {
  return Flag(option->type_name(placeholder)->option_text(placeholder.empty() ? " " : placeholder));
}

// In a script, an unset variable leaves a flag with no value, or in quotes with an empty one. CLI11
// would take the next flag for the first, and a command would take its default for the second.

[[noreturn]] void refuse_without_value(std::string_view flag) {
  throw std::invalid_argument(in_quotes(flag).append(" needs a value"));
}

void require_value(const std::string& name, const std::string& value) {
  if (name.starts_with('-') && (value.empty() || value.starts_with("--"))) {
    refuse_without_value(name.substr(name.find(',') + 1));
  }
}

void require_values_after_equals(std::span<const std::string> words) {
  for (const std::string& word : std::span(words.begin(), std::ranges::find(words, "--"))) {
    if (word.starts_with("--") && word.find('=') == word.size() - 1) {
      refuse_without_value(word.substr(0, word.size() - 1));
    }
  }
}

const CLI::App& named_command(const CLI::App& program) {
  const CLI::App* app = &program;
  while (!app->get_subcommands().empty()) {
    app = app->get_subcommands().front();
  }
  return *app;
}

Action printing(std::string text) {
  return [text = std::move(text)] {
    print(text);
    return kExitPass;
  };
}

}  // namespace

void Flag::required() const { option_->required(); }
void Flag::needs(Flag other) const { option_->needs(other.option_); }
void Flag::excludes(Flag other) const { option_->excludes(other.option_); }
void Flag::group(const std::string& heading) const { option_->group(heading); }

struct Parser::Program {
  CLI::App app;
  Action chosen;
};

Parser::Parser(const std::string& name, const std::string& summary, const std::string& version)
    : program_(std::make_shared<Program>()), app_(&program_->app) {
  app_->name(name)->description(summary)->require_subcommand(0, 1);
  app_->set_version_flag("--version", version);
}

Parser Parser::command(const std::string& name, const std::string& summary) const {
  Parser command = *this;
  command.app_ = app_->add_subcommand(name, summary)->footer(std::string());
  if (summary.empty()) {
    command.app_->group("");
  }
  return command;
}

void Parser::on_chosen(Action action) const {
  app_->callback([&chosen = program_->chosen, action = std::move(action)] { chosen = action; });
}

Flag Parser::value(const std::string& name, const std::string& placeholder, const std::string& help,
                   Take take) const {
  const CLI::callback_t take_one = [name, take = std::move(take)](const CLI::results_t& given) {
    if (given.size() > 1) {
      throw std::invalid_argument(
          name.substr(name.find(',') + 1).append(" is given more than once"));
    }
    require_value(name, given.at(0));
    take(given.at(0));
    return true;
  };
  return shown_with(app_->add_option(name, take_one, wrapped(help, kFlagHelpWidth))->take_all(),
                    placeholder);
}

Flag Parser::values(const std::string& name, const std::string& placeholder,
                    const std::string& help, std::vector<std::string>& values) const {
  const bool is_flag = name.starts_with('-');
  const std::string text = wrapped(is_flag ? help + "; may be repeated" : help, kFlagHelpWidth);
  CLI::Option* const option = app_->add_option(name, values, text)->allow_extra_args(!is_flag);
  return shown_with(option->each(std::bind_front(require_value, name)), placeholder);
}

Flag Parser::toggle(const std::string& name, const std::string& help, bool& is_given) const {
  return shown_with(app_->add_flag(name, is_given, wrapped(help, kFlagHelpWidth)), "");
}

void Parser::argument(const std::string& name, const std::string& help, std::string& value) const {
  this->value(name, "", help, into(value)).required();
}

void Parser::footer(const std::string& text) const { app_->footer(wrapped(text, kHelpWidth)); }

Action Parser::parse(std::span<const std::string> words) const {
  require_values_after_equals(words);
  try {
    app_->parse(std::vector(words.rbegin(), words.rend()));
  } catch (const CLI::CallForVersion& version) {
    return printing(std::string(version.what()).append("\n"));
  } catch (const CLI::CallForHelp&) {
    return printing(app_->help());
  } catch (const CLI::ExtrasError&) {
    throw std::invalid_argument("unknown argument " + in_quotes(app_->remaining(true).at(0)) +
                                "; see --help");
  } catch (const CLI::RequiredError& error) {
    const auto missing = named_command(*app_).get_options([](const CLI::Option* option) {
      return option->get_positional() && option->get_required() && option->empty();
    });
    throw std::invalid_argument(missing.empty()
                                    ? error.what()
                                    : fmt::format("the argument '{}' is required; see --help",
                                                  missing.front()->get_name()));
  } catch (const CLI::ParseError& error) {
    throw std::invalid_argument(error.what());
  }
  if (!program_->chosen) {
    const auto choices = named_command(*app_).get_subcommands(
        [](const CLI::App* command) { return !command->get_group().empty(); });
    throw std::invalid_argument("name a command: " + joined(choices, &CLI::App::get_name) +
                                "; see --help");
  }
  return program_->chosen;
}

bool Parser::was_given(const std::string& flag) const {
  const CLI::Option* const option = named_command(*app_).get_option_no_throw(flag);
  return option != nullptr && option->count() > 0;
}

}  // namespace samebits::cli
