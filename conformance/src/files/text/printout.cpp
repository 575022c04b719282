// Python lists, JSON arrays and what NumPy and PyTorch print. JSON needs no parser of its own here,
// and a strict one would refuse the NaN and Infinity that Python writes.

#include <algorithm>

#include "files/formats.hpp"
#include "files/text/cells.hpp"
#include "files/text/number.hpp"

namespace samebits::conformance {
namespace {

constexpr std::string_view kSpace = " \t,;'\"";
constexpr std::string_view kWordEnd = " \t,;'\"[](){}=";
constexpr auto kNowhere = std::string_view::npos;

bool is_prompt(std::string_view line) {
  return line.starts_with(">>>") || line.starts_with("In [");
}

/// Where the array begins, after any label such as "x = " or "Out[3]: ".
std::size_t array_start(std::string_view line) {
  const std::size_t label = line.starts_with("Out[") ? line.find(':') : 0;
  const std::size_t call = std::min(line.find("tensor(", label), line.find("array(", label));
  const std::size_t bracket = line.find('[', label);
  if (is_prompt(line) || call < bracket || bracket == kNowhere) {
    return is_prompt(line) ? kNowhere : call;
  }
  std::string_view rest = line.substr(bracket);
  const std::string_view word = take_word(rest, kWordEnd);
  const std::string_view before = trimmed(line.substr(0, bracket));
  const bool labelled = before.empty() || has_any(before.substr(before.size() - 1), ":=");
  const bool numeric =
      word.empty() || rest.starts_with('(') || (parse_scalar(word) && !rest.starts_with("] "));
  return labelled && numeric ? bracket : kNowhere;
}

class Scanner {
 public:
  explicit Scanner(const CellSink& sink) : sink_(sink) {}

  void scan(const Text& line) {
    if (is_prompt(line.text) || (!started_ && array_start(line.text) == kNowhere)) {
      return;
    }
    line_ = line.line;
    rest_ = line.text.substr(started_ ? 0 : array_start(line.text));
    started_ = true;
    require_unabridged({rest_, line_});
    for (rest_ = trimmed(rest_, kSpace); !rest_.empty(); skip(kSpace)) {
      if (has_any(rest_.substr(0, 1), kWordEnd)) {
        scan_mark();
      } else {
        scan_word();
      }
    }
  }

  TextLayout finish() {
    if (counts_.size() > 1 || open_calls_ > 0) {
      refuse("the text ends at line {} with a bracket open; it is truncated", line_);
    }
    if (rank_ == 0) {
      refuse("the array is empty");
    }
    if (counts_.front() > 1 && rank_ > kMaxRank) {
      refuse("the lists make more than {} dimensions", kMaxRank);
    }
    shape_.front() = counts_.front();
    return {{shape_.begin() + (counts_.front() == 1 ? 1 : 0), shape_.end()}, "a print-out", dtype_};
  }

 private:
  void skip(std::string_view characters) {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(characters), rest_.size()));
  }

  void scan_mark() {
    const char mark = rest_.front();
    rest_.remove_prefix(1);
    if (mark == '[') {
      if (counts_.size() > kMaxRank) {
        refuse("line {}: brackets are nested more than {} deep", line_, kMaxRank);
      }
      ++counts_.back();
      counts_.push_back(0);
    } else if (mark == ']') {
      close_list();
    } else if (mark == '(' || mark == ')') {
      open_calls_ += mark == '(' ? 1 : -1;
    }
  }

  void close_list() {
    const std::size_t depth = counts_.size() - 1;
    if (counts_.back() == 0 && rank_ == 0) {
      refuse("the array is empty");
    }
    if (depth == 0 || depth >= rank_ || (shape_[depth] >= 0 && shape_[depth] != counts_.back())) {
      refuse_ragged();
    }
    shape_[depth] = counts_.back();
    counts_.pop_back();
  }

  [[noreturn]] void refuse_ragged() const {
    refuse("line {}: the lists differ in length or depth; save one rectangular array", line_);
  }

  void scan_word() {
    std::string_view word = take_word(rest_, kWordEnd);
    if (rest_.starts_with('(')) {  // array(, tensor( or np.float32(
      note_dtype(word);
    } else if (rest_.starts_with('=')) {
      scan_keyword(word);
    } else {
      // NumPy pads the real part, as in "1.  +0.25j".
      std::string_view ahead = rest_;
      const std::string_view next = take_word(ahead, kWordEnd);
      if (!word.ends_with('j') && next.ends_with('j') && has_any(next.substr(0, 1), "+-") &&
          has_only(rest_.substr(0, rest_.size() - ahead.size() - next.size()), " ")) {
        word = {word.data(), word.size() + rest_.size() - ahead.size()};
        rest_ = ahead;
      }
      add_element(word);
    }
  }

  void scan_keyword(std::string_view name) {
    if (rest_.starts_with("=(")) {  // shape=(3, 4)
      take_word(rest_, ")");
      ++open_calls_;
    } else if (const std::string_view value = take_word(rest_, kWordEnd); name == "dtype") {
      note_dtype(value);
    }
  }

  void note_dtype(std::string_view name) {
    name.remove_prefix(name.rfind('.') + 1);
    for (const DType dtype : all_dtypes()) {
      dtype_ = name == name_of(dtype) ? dtype : dtype_;
    }
  }

  void add_element(std::string_view word) {
    sink_({word, line_});
    if (rank_ == 0) {
      rank_ = counts_.size();
      shape_.assign(rank_, -1);
    }
    if (counts_.size() != rank_) {
      refuse_ragged();
    }
    ++counts_.back();
  }

  const CellSink& sink_;
  std::string_view rest_;
  std::int64_t line_ = 0;
  bool started_ = false;
  std::int64_t open_calls_ = 0;
  /// The items so far in each open list. The text itself is the outermost, since a loop may print
  /// an array a row at a time.
  Dims counts_{0};
  Dims shape_;
  std::size_t rank_ = 0;
  std::optional<DType> dtype_;
};

}  // namespace

bool is_printout(const File& file) {
  bool found = false;
  for_each_line(file, [&](const Text& line) {
    found = array_start(line.text) != kNowhere;
    return !found && !starts_like_a_number(trimmed(line.text, kSpace));
  });
  return found;
}

TextLayout scan_printout(const File& file, const CellSink& sink) {
  Scanner scanner(sink);
  for_each_line(file, [&](const Text& line) {
    scanner.scan(line);
    return true;
  });
  return scanner.finish();
}

void require_unabridged(const Text& line) {
  if (line.text.find("...") != kNowhere || line.text.find("\u2026") != kNowhere) {
    refuse(
        "line {}: '...' stands for elements that were not printed; print them all after "
        "torch.set_printoptions(profile='full') or np.set_printoptions(threshold=sys.maxsize), or "
        "use np.save",
        line.line);
  }
}

}  // namespace samebits::conformance
