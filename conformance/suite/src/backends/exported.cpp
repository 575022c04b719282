// Requests as files, for devices that cannot link anything, and the backend that reads the answers.

#include <fmt/format.h>

#include <algorithm>
#include <mutex>
#include <set>
#include <system_error>

#include "backends/built_in.hpp"
#include "backends/support.hpp"
#include "backends/unanswered.hpp"
#include "cases/primitive_judge.hpp"
#include "files/text/lines.hpp"
#include "recordings/sha256.hpp"
#include "samebits/conformance/array_reader.hpp"
#include "samebits/conformance/detail/array_writer.hpp"
#include "samebits/conformance/detail/foreign.hpp"
#include "samebits/plugin.h"
#include "samebits/reports/detail/json_text.hpp"
#include "samebits/reports/detail/untrusted.hpp"
#include "view_bytes.hpp"

namespace samebits::conformance {
namespace {

namespace fs = std::filesystem;
using Json = nlohmann::json;

constexpr int kManifestVersion = 1;
constexpr std::string_view kManifest = "manifest.json";
/// A file has no strides.
constexpr std::uint32_t kLayouts = SAMEBITS_PLUGIN_SLICES | SAMEBITS_PLUGIN_SHARDS;
/// The most that one case may bring to the folder, and take back from the device.
constexpr std::size_t kInputBytesOfCase = std::size_t{1} << 20;
constexpr std::size_t kOutputBytesOfCase = std::size_t{1} << 22;

/// Files are named by their contents, so equal inputs are stored once, and an answer stays valid
/// for as long as its request stays the same.
std::string short_hash(const Json& description, std::span<const std::byte> bytes = {}) {
  Sha256 hash;
  const std::string text = reports::dump_json(description);
  hash.add(std::as_bytes(std::span(text)));
  hash.add(bytes);
  return hash.finish().substr(0, 16);
}

/// The manifest's entry for a question.
Json entry_of(const Question& question, std::span<const Output> outputs) {
  require_layout(kLayouts, question, outputs);
  const auto described = [](const ConstView& view) -> Json {
    return {{"dtype", name_of(view.dtype())}, {"shape", view.shape()}};
  };
  Json entry = json_of(question);
  entry["inputs"] = Json::array();
  for (const ConstView& input : question.inputs) {
    Json& array = entry["inputs"].emplace_back(described(input));
    array["file"] = fmt::format("inputs/{}.npy", short_hash(array, bytes_of(input)));
    if (question.operation == Operation::fill) {
      array["name"] = recipe_info(question.name).inputs.at(entry["inputs"].size() - 1).name;
    }
  }
  for (const Output& out : outputs) {
    entry["outputs"].push_back(described(out.view()));
  }
  const std::string hash = short_hash(entry);
  for (std::size_t n = 0; n < outputs.size(); ++n) {
    entry["outputs"][n]["file"] = fmt::format("answers/{}-{}-{}.npy", question.name, hash, n);
  }
  return entry;
}

/// Notes what one case asks, and gives the reference's answer, on which a later request may depend.
class Recorder final : public Backend {
 public:
  struct Asked {
    Json entry;
    std::vector<Output> inputs;
  };

  Recorder() : Backend({.description = {"export"}}) {}

  std::vector<Asked>& requests() { return requests_; }

 private:
  void respond(const Request& request, std::span<Output> outputs) override {
    note(question_of(request, outputs, traits()), outputs);
    const auto* const function = std::get_if<PrimitiveRequest>(&request);
    if (function == nullptr || has_reference(function->name, function->operands[0].dtype())) {
      reference_->answer(request, outputs);
    }
  }

  void note(const Question& question, std::span<const Output> outputs) {
    const std::scoped_lock one_at_a_time(mutex_);
    for (const ConstView& input : question.inputs) {
      input_bytes_ += bytes_of(input).size();
    }
    for (const Output& out : outputs) {
      output_bytes_ += bytes_of(out.view()).size();
    }
    if (input_bytes_ > kInputBytesOfCase || output_bytes_ > kOutputBytesOfCase) {
      throw Unsupported("it is too large to export");
    }
    Asked request{entry_of(question, outputs), {}};
    for (const ConstView& input : question.inputs) {
      const Output& copy = request.inputs.emplace_back(input.dtype(), input.shape());
      std::ranges::copy(bytes_of(input), static_cast<std::byte*>(copy.view().data()));
    }
    requests_.push_back(std::move(request));
  }

  std::unique_ptr<Backend> reference_ = make_cpu_backend({});
  std::mutex mutex_;
  std::vector<Asked> requests_;
  std::size_t input_bytes_ = 0;
  std::size_t output_bytes_ = 0;
};

std::vector<Recorder::Asked> requests_of(const Case& which) {
  if (which.id.starts_with("audit.")) {
    return {};  // What it asks next depends on the answers.
  }
  Recorder backend;
  try {
    which.run({backend});
  } catch (const Unsupported&) {
    return {};
  }
  return std::move(backend.requests());
}

void make_folder(const fs::path& folder) {
  std::error_code error;
  fs::create_directories(folder, error);
  if (error) {
    throw std::system_error(error, fmt::format("cannot make the folder '{}'", folder.string()));
  }
}

void write_manifest(reports::OutputFile& file, const std::vector<Json>& entries) {
  file.write(fmt::format(R"({{"format_version": {}, "requests": [)", kManifestVersion));
  for (const Json& entry : entries) {
    file.write(
        fmt::format("{}\n{}", &entry == entries.data() ? "" : ",", reports::dump_json(entry)));
  }
  file.write("\n]}\n");
  file.commit();
}

/// Null unless the file is a JSON object of our format_version.
Json manifest_in(const fs::path& path) {
  try {
    const File file = as_utf8(File::open(path, reports::kMaxJsonMiB));
    const std::string text = file.text(0, file.size());
    reports::require_json_limits(text, "it");
    Json manifest = reports::parse_json_or_null(text);
    if (!manifest.is_object() || manifest.value("format_version", Json()) != kManifestVersion) {
      return nullptr;
    }
    return manifest;
  } catch (const std::invalid_argument& error) {
    refuse("cannot read the manifest {}: {}", name_for_messages(path), error.what());
  }
}

/// The user named only the folder, and many other programs have a file of this name.
void require_replaceable(const fs::path& path) {
  std::error_code unreachable;  // Writing it will say why.
  if (fs::is_regular_file(path, unreachable) && !manifest_in(path).contains("requests")) {
    refuse("{} is not from an earlier export; move it, or export to another folder",
           name_for_messages(path));
  }
}

class AnswersBackend final : public Backend {
 public:
  explicit AnswersBackend(fs::path folder)
      : Backend({.description = {folder}, .requirement = Requirement::bounded}),
        folder_(std::move(folder)) {
    const fs::path path = folder_ / kManifest;
    Json manifest = fs::is_regular_file(path) ? manifest_in(path) : Json();
    if (manifest.is_null()) {
      throw std::invalid_argument(fmt::format(
          "{} is missing or is no manifest of format_version {}; 'samebits export' makes one",
          path.string(), kManifestVersion));
    }
    for (const Json& request : manifest["requests"]) {
      if (request.contains("name")) {
        exported_names_.insert(request.at("name"));
      }
    }
  }

 private:
  void respond(const Request& request, std::span<Output> outputs) override {
    const Question question = question_of(request, outputs, traits());
    const Json entry = entry_of(question, outputs);
    std::vector<fs::path> files;
    for (const Json& output : entry.at("outputs")) {
      const fs::path npy = folder_ / output.at("file").get<std::string>();
      const fs::path raw = fs::path(npy).replace_extension(".bin");
      if (fs::exists(raw) && fs::exists(npy)) {
        refuse("{} and {} answer one request; remove the stale one", name_for_messages(npy),
               name_for_messages(raw));
      }
      files.push_back(fs::exists(raw) ? raw : npy);
    }
    if (std::ranges::none_of(files, [](const fs::path& file) { return fs::exists(file); })) {
      const std::string reason = "the folder has no answer";
      if (question.operation == Operation::fill && exported_names_.contains(question.name)) {
        throw Unanswered(std::string(Unanswered::kAnyRecipe), true, reason);
      }
      throw Unsupported(reason);
    }
    for (std::size_t n = 0; n < outputs.size(); ++n) {
      read_answer(files[n], outputs[n].view());
    }
  }

  static void read_answer(const fs::path& file, const View& out) {
    if (out.count() == 0) {
      return;
    }
    const ArrayReader reader(file, {.dtype = out.dtype(), .expected_count = out.count()});
    if (reader.count() != out.count() || reader.precision()) {
      throw std::invalid_argument(fmt::format("{} must have every bit of {} elements, but is {}",
                                              file.string(), out.count(), reader.description()));
    }
    reader.read(0, out);
  }

  fs::path folder_;
  std::set<Json> exported_names_;
};

}  // namespace

Exported export_requests(std::span<const Case> cases, const fs::path& folder) {
  make_folder(folder);
  require_replaceable(folder / kManifest);
  // It is committed last, so after a failure an earlier export is still whole.
  reports::OutputFile manifest(folder / kManifest);
  make_folder(folder / "inputs");
  make_folder(folder / "answers");
  Exported exported;
  std::vector<Json> entries;
  std::map<Json, std::size_t> entry_by_outputs;
  std::set<std::string> inputs_written;
  for (const Case& which : cases) {
    const std::vector<Recorder::Asked> requests = requests_of(which);
    exported.cases += requests.empty() ? 0 : 1;
    for (const auto& [entry, inputs] : requests) {
      const auto [place, is_new] = entry_by_outputs.emplace(entry.at("outputs"), entries.size());
      if (is_new) {
        entries.push_back(entry);
      }
      entries[place->second]["cases"].push_back(which.id);
      for (std::size_t n = 0; n < inputs.size(); ++n) {
        const View& input = inputs[n].view();
        if (const std::string file = entry["inputs"][n]["file"];
            inputs_written.insert(file).second) {
          ArrayWriter writer(folder / file, ArrayFormat::npy, input.dtype(), input.shape());
          writer.write(input);
          writer.commit();
          exported.input_bytes += bytes_of(input).size();
        }
      }
    }
  }
  if (entries.empty()) {
    throw std::invalid_argument(
        "every selected case is an audit, needs strides or is too large to export");
  }
  write_manifest(manifest, entries);
  exported.requests = entries.size();
  return exported;
}

std::unique_ptr<Backend> make_answers_backend(const fs::path& folder) {
  return std::make_unique<AnswersBackend>(folder);
}

}  // namespace samebits::conformance
