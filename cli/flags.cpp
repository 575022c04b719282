#include <CLI/CLI.hpp>
#include <algorithm>
#include <charconv>
#include <cmath>
#include <map>

#include "commands.hpp"
#include "samebits/detail/names.hpp"
#include "samebits/detail/value.hpp"
#include "samebits/reports/detail/text.hpp"
#include "samebits/version.hpp"

namespace samebits::cli {
namespace {

/// A flag whose text goes to `take`, which throws if it is bad.
template <typename Take>
CLI::Option* add_text(CLI::App& app, const std::string& flag, const std::string& value_name,
                      const std::string& help, const Take& take) {
  return app.add_option_function<std::string>(flag, take, help)->type_name(value_name);
}

CLI::Option* add_repeatable(CLI::App& app, const std::string& flag, const std::string& value_name,
                            const std::string& help, std::vector<std::string>& values) {
  return app.add_option(flag, values, help + "; may be repeated")
      ->type_name(value_name)
      ->allow_extra_args(false);
}

void add_execution(CLI::App& app, Execution& execution) {
  app.add_option("--threads", execution.threads,
                 "At most this many threads (default: one per core)")
      ->type_name("T")
      ->check(CLI::Range(0, 4096).description(""));
  add_text(app, "--target", "NAME", "scalar, avx2, avx512 or neon (default: the CPU's best)",
           [&](const std::string& name) { execution.target = target_named(name); });
}

constexpr const char* kFormats = "by its extension: .html, .xml (JUnit), .md, .txt, or else JSON";

void add_reporting(CLI::App& app, Reporting& reporting) {
  add_repeatable(
      app, "--report", "FILE",
      std::string("Write the report, ").append(kFormats).append("; - is standard output"),
      reporting.paths);
  add_text(app, "--waivers", "FILE", "A TOML file of the failures that are known and accepted",
           [&](const std::string& path) { reporting.waivers = path; });
}

reports::Shard shard_named(std::string_view text) {
  constexpr unsigned kMostShards = 10'000;
  const auto number = [](std::string_view digits) {
    unsigned value = 0;
    const char* const end = std::to_address(digits.end());
    return std::from_chars(std::to_address(digits.begin()), end, value).ptr == end ? value : 0;
  };
  const std::size_t slash = text.find('/');
  const reports::Shard shard{number(text.substr(0, slash)), number(text.substr(slash + 1))};
  if (slash == std::string_view::npos || shard.index < 1 || shard.index > shard.count ||
      shard.count > kMostShards) {
    throw std::invalid_argument("--shard must be I/N, with I from 1 to N and N at most " +
                                std::to_string(kMostShards) + ", not " + in_quotes(text));
  }
  return shard;
}

CLI::Option* add_timeout(CLI::App& app, double& seconds) {
  return add_text(app, "--timeout", "SECONDS",
                  "For each answer of a plug-in, Triton or PyTorch (default: 30)",
                  [&](const std::string& text) {
                    seconds = detail::as_real(text).value_or(0);
                    if (!std::isfinite(seconds) || seconds <= 0) {
                      throw std::invalid_argument(
                          "--timeout must be a number of seconds above 0, not " + in_quotes(text));
                    }
                  });
}

void add_reading(CLI::App& app, conformance::ReadOptions& read) {
  app.add_option("--tensor", read.tensor, "Which tensor of a safetensors file")->type_name("NAME");
  app.add_option("--column", read.column, "Which column of a table, by heading or from 0")
      ->type_name("NAME");
}

void add_selection(CLI::App& app, conformance::Selection& selection) {
  add_text(app, "--level", "LEVEL", "quick (the default), full or exhaustive",
           [&](const std::string& name) { selection.level = conformance::level_named(name); });
  add_repeatable(app, "--filter", "GLOB", "Only the cases whose id matches", selection.filters);
  app.add_option("--triton", selection.triton, "Leave out the cases of other Triton releases")
      ->type_name("VERSION");
}

/// A flag for each parameter of any recipe. The recipe itself says whether it takes one.
void add_parameters(CLI::App& app, Parameters& parameters) {
  const auto add = [&](std::string_view name, const std::string& help) {
    return add_text(
        app, "--" + std::string(name), "VALUE", help,
        [&parameters, name](const std::string& text) { parameters[std::string(name)] = text; });
  };
  for (const ParameterInfo& parameter : common_parameters()) {
    add(parameter.name, std::string(parameter.help));
  }
  std::map<std::string_view, std::vector<std::string_view>> takers;
  for (const RecipeInfo& recipe : recipes()) {
    for (const ParameterInfo& parameter : recipe.parameters) {
      takers[parameter.name].push_back(recipe.name);
    }
  }
  for (const auto& [name, names] : takers) {
    const std::string family(names.front().substr(0, names.front().find('.')));
    add(name, names.size() > 3 ? family + ".*" : joined(names, std::identity{}))
        ->group("Parameters of some recipes (see 'samebits list recipes')");
  }
}

CLI::App* add_run(CLI::App& app, RunCommand& command) {
  CLI::App* run = app.add_subcommand("run", "Run the conformance cases");
  add_repeatable(*run, "--backend", "NAME",
                 "cpu, cuda, triton, torch, a plug-in FILE.so or an exported folder (default: cpu "
                 "and cuda)",
                 command.backends);
  run->add_option("--device", command.device,
                  "For triton and torch: cuda, cuda:1, xpu, cpu, a vendor's, or interpreter "
                  "(default: the accelerator, if any)")
      ->type_name("NAME");
  add_selection(*run, command.selection);
  add_text(
      *run, "--require", "LEVEL",
      "exact or bounded (default: exact for cpu, cuda and anything on an NVIDIA GPU)",
      [&](const std::string& name) { command.require = conformance::requirement_named(name); });
  add_timeout(*run, command.timeout_seconds);
  run->add_flag("--no-skips", command.no_skips, "A skipped case fails");
  add_text(*run, "--shard", "I/N", "Run the I-th of N equal shares, for 'report merge' to join",
           [&](const std::string& text) { command.shard = shard_named(text); });
  add_reporting(*run, command.reporting);
  add_execution(*run, command.execution);
  return run;
}

CLI::App* add_generate(CLI::App& app, GenerateCommand& command) {
  CLI::App* generate = app.add_subcommand("generate", "Print or save a recipe's values");
  generate->add_option("recipe", command.recipe, "Such as triton.randn")->required()->type_name("");
  add_parameters(*generate, command.parameters);
  add_text(*generate, "--slice", "A:B", "Elements A to B-1, or a shard: A:B,C:D,... by dimension",
           [&](const std::string& text) { command.slice = text; });
  CLI::Option* output = add_text(*generate, "-o,--output", "FILE",
                                 ".npy, .csv, or else raw bytes; - is standard output",
                                 [&](const std::string& path) { command.output = path; });
  CLI::Option* hex =
      generate->add_flag("--hex", command.hex, "Print bits, not decimals")->excludes(output);
  generate
      ->add_flag("--next-offset", command.next_offset,
                 "Print only the generator's offset after the call")
      ->excludes(output, hex);
  add_execution(*generate, command.execution);
  return generate;
}

CLI::App* add_check(CLI::App& app, CheckCommand& command) {
  CLI::App* check =
      app.add_subcommand("check", "Compare a saved array with a recipe, and say why it differs");
  conformance::CheckOptions& options = command.options;
  check
      ->add_option("file", command.file,
                   ".npy, safetensors, text or raw bytes; - is standard input")
      ->required()
      ->type_name("");
  check->add_option("recipe", command.recipe, "Such as triton.randn, or conj")
      ->required()
      ->type_name("");
  check->footer(
      "The count, shape and dtype are the file's unless given. --block and --gpu may be 'any'.");
  add_parameters(*check, command.parameters);
  add_text(*check, "--slice", "A:B", "The part of the tensor that the file holds, as in generate",
           [&](const std::string& text) { options.slice = text; });
  add_text(
      *check, "--require", "LEVEL", "exact (the default) or bounded",
      [&](const std::string& name) { options.require = conformance::requirement_named(name); });
  add_text(*check, "--input", "FILE", "For conj: the array that was conjugated",
           [&](const std::string& path) { command.input = path; });
  add_reading(*check, options.read);
  check->add_option("--input-tensor", command.input_tensor, "The same for --input")
      ->type_name("NAME");
  add_reporting(*check, command.reporting);
  add_execution(*check, options.execution);
  return check;
}

/// A flag for each parameter of any distribution.
void add_distribution(CLI::App& app, std::string& name, Parameters& parameters) {
  const std::vector<Distribution> all = conformance::distributions();
  app.add_option("--distribution", name, joined(all, &Distribution::name))
      ->required()
      ->type_name("NAME");
  std::map<std::string, std::vector<std::string>> takers;
  for (const Distribution& distribution : all) {
    for (const auto& [parameter, value] : distribution.parameters) {
      std::string& taker = takers[parameter].emplace_back(distribution.name);
      taker.append(value.text().empty() ? " (required" : " (default ")
          .append(value.text())
          .append(")");
    }
  }
  for (const auto& [parameter, names] : takers) {
    add_text(app, "--" + parameter, "VALUE", joined(names, std::identity{}),
             [&parameters, key = parameter](const std::string& text) { parameters[key] = text; })
        ->group("Parameters of the distributions");
  }
}

CLI::App* add_audit(CLI::App& app, AuditCommand& command) {
  CLI::App* audit =
      app.add_subcommand("audit", "Find faults in any sampler, live or from saved outputs");
  conformance::AuditOptions& options = command.options;
  audit
      ->add_option("files", command.files,
                   "One for each call, in order; in any format that check reads")
      ->type_name("");
  add_distribution(*audit, command.distribution, command.parameters);
  audit->add_flag("--closed", options.closed, "A uniform may return --high, as cuRAND's does");
  add_text(*audit, "--calls", "HOW", "successive (the default), different-seeds or same-seed",
           [&](const std::string& name) { options.calls = conformance::calls_named(name); });
  audit
      ->add_option("--false-alarms", options.false_alarms,
                   "The largest chance of failing a sound sampler (default: 1e-6)")
      ->type_name("P");
  add_repeatable(*audit, "--waive", "CAUSE", "Findings with this cause do not fail", options.waive);
  add_text(*audit, "--dtype", "DTYPE", "Of files that do not say, such as raw bytes",
           [&](const std::string& name) { command.read.dtype = dtype_named(name); });
  add_reading(*audit, command.read);
  CLI::Option* const backend = add_text(*audit, "--backend", "FILE.so",
                                        "A plug-in whose sampler is audited, in place of files",
                                        [&](const std::string& path) { command.backend = path; });
  for (const char* of_files : {"files", "--calls", "--dtype", "--tensor", "--column"}) {
    backend->excludes(of_files);
  }
  add_timeout(*audit, command.timeout_seconds)->needs(backend);
  audit
      ->add_option("--sample-size", command.sample_size, "Of a plug-in's sample (default: 1048576)")
      ->type_name("N")
      ->needs(backend);
  add_reporting(*audit, command.reporting);
  return audit;
}

template <typename Paths>
void add_saved(CLI::App& app, const std::string& name, Paths& paths) {
  app.add_option(name, paths, "JSON, from --report; - is standard input")
      ->required()
      ->type_name("");
}

void add_outputs(CLI::App& app, std::vector<std::string>& paths) {
  add_repeatable(app, "-o,--output", "FILE", std::string("The result, ").append(kFormats), paths)
      ->required();
}

CLI::App* add_show(CLI::App& report, ShowCommand& command) {
  CLI::App* show = report.add_subcommand("show", "Print a report, with its run's exit status");
  add_saved(*show, "file", command.file);
  return show;
}

CLI::App* add_diff(CLI::App& report, DiffCommand& command) {
  CLI::App* diff = report.add_subcommand("diff", "Say what changed; exit 1 on a regression");
  add_saved(*diff, "old", command.old_file);
  add_saved(*diff, "new", command.new_file);
  reports::DiffOptions& options = command.options;
  diff->add_option("--old-backend", options.old_backend, "Only this backend of the old report")
      ->type_name("NAME");
  diff->add_option("--new-backend", options.new_backend, "The same for the new one")
      ->type_name("NAME");
  diff->add_flag("--only-common", options.only_common, "Leave out cases that one report lacks");
  diff->add_flag("--all", command.all, "Name every case that changed");
  return diff;
}

CLI::App* add_merge(CLI::App& report, MergeCommand& command) {
  CLI::App* merge = report.add_subcommand("merge", "Join the reports of a run's shards");
  add_saved(*merge, "files", command.files);
  add_outputs(*merge, command.outputs);
  return merge;
}

CLI::App* add_convert(CLI::App& report, ConvertCommand& command) {
  CLI::App* convert = report.add_subcommand("convert", "Write a report in another format");
  add_saved(*convert, "file", command.file);
  add_outputs(*convert, command.outputs);
  return convert;
}

CLI::App* add_list(CLI::App& app, ListCommand& command) {
  CLI::App* list = app.add_subcommand("list", "List recipes, cases, gpus, backends or targets");
  list->add_option("list", command.what, "recipes, cases, gpus, backends or targets")
      ->required()
      ->type_name("");
  add_selection(*list, command.selection);
  return list;
}

CLI::App* add_export(CLI::App& app, ExportCommand& command) {
  CLI::App* exporter =
      app.add_subcommand("export", "Save the cases' requests, to be answered elsewhere");
  exporter->add_option("folder", command.folder, "Where; 'run --backend FOLDER' checks the answers")
      ->required()
      ->type_name("");
  add_selection(*exporter, command.selection);
  return exporter;
}

CLI::App* add_worker(CLI::App& app, WorkerCommand& command) {
  CLI::App* worker = app.add_subcommand("worker")->group("");
  worker->add_option("plugin", command.plugin)->required();
  return worker;
}

std::vector<std::string> without_reports(const std::vector<std::string>& words) {
  const auto end_of_flags = std::ranges::find(words, "--");
  std::vector<std::string> kept;
  for (auto word = words.begin(); word != end_of_flags; ++word) {
    if (*word == "--report" && word + 1 != end_of_flags) {
      ++word;
    } else if (!word->starts_with("--report=")) {
      kept.push_back(*word);
    }
  }
  kept.insert(kept.end(), end_of_flags, words.end());
  return kept;
}

/// Adds a command, whose flags become `chosen` if it is the one that was named.
template <typename Flags>
void offer(CLI::App& app, CLI::App* (*add)(CLI::App&, Flags&), std::optional<Command>& chosen) {
  const auto flags = std::make_shared<Flags>();
  add(app, *flags)->callback([flags, &chosen] { chosen = *flags; });
}

}  // namespace

Command parse_flags(const std::vector<std::string>& words) {
  CLI::App app("The bits of GPU random kernels, on any CPU.", "samebits");
  app.set_version_flag("--version", std::string("samebits ").append(version()));
  app.require_subcommand(0, 1);
  std::optional<Command> chosen;
  offer(app, add_run, chosen);
  offer(app, add_generate, chosen);
  offer(app, add_check, chosen);
  offer(app, add_audit, chosen);
  CLI::App& report = *app.add_subcommand("report", "Show, compare, merge or convert reports");
  report.require_subcommand(0, 1);
  offer(report, add_show, chosen);
  offer(report, add_diff, chosen);
  offer(report, add_merge, chosen);
  offer(report, add_convert, chosen);
  offer(app, add_list, chosen);
  offer(app, add_export, chosen);
  offer(app, add_worker, chosen);

  try {
    app.parse(std::vector(words.rbegin(), words.rend()));
  } catch (const CLI::CallForVersion& version) {
    return PrintCommand{std::string(version.what()) + "\n"};
  } catch (const CLI::CallForHelp&) {
    return PrintCommand{app.help()};
  } catch (const CLI::ExtrasError&) {
    throw std::invalid_argument("unknown argument " + in_quotes(app.remaining(true).at(0)) +
                                "; see --help");
  } catch (const CLI::ParseError& error) {
    throw std::invalid_argument(error.what());
  }

  if (!chosen) {
    throw std::invalid_argument(
        report.parsed()
            ? "name what to do with the report: show, diff, merge or convert"
            : "name a command: run, generate, check, audit, report, export or list; see --help");
  }
  std::visit(
      [&](auto& command) {
        if constexpr (requires { command.reporting; }) {
          command.reporting.command_line = "samebits " + reports::shell_command(words);
          command.reporting.repeat_command =
              "samebits " + reports::shell_command(without_reports(words));
        }
      },
      *chosen);
  return *chosen;
}

}  // namespace samebits::cli
