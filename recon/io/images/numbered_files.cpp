#include "recon/io/images/numbered_files.h"

#include <algorithm>
#include <set>

#include "recon/base/text.h"

namespace feldspar {
namespace {

constexpr std::string_view digits = "0123456789";

std::string name_of(const NumberedFile& file) { return path_text(file.path.filename()); }

/// The end of the number that begins at `start`, with its decimals, as in "view_12.5deg".
std::size_t number_end(std::string_view text, std::size_t start) {
  const std::size_t end = std::min(text.find_first_not_of(digits, start), text.size());
  if (end + 1 >= text.size() || text[end] != '.' || digits.find(text[end + 1]) == digits.npos) {
    return end;
  }
  const std::size_t decimals_end = std::min(text.find_first_not_of(digits, end + 1), text.size());
  // In "scan1.0042" the point only separates.
  const bool separates = decimals_end == text.size() && decimals_end - end > 4;
  return separates ? end : decimals_end;
}

std::size_t distinct_values(const std::vector<NumberedFile>& files, std::size_t field) {
  std::set<double> values;
  for (const NumberedFile& file : files) values.insert(file.numbers[field]);
  return values.size();
}

void note_gaps(const std::vector<NumberedFile>& files, std::size_t field, Notes& notes) {
  std::vector<double> steps;
  for (std::size_t index = 1; index < files.size(); ++index) {
    steps.push_back(files[index].numbers[field] - files[index - 1].numbers[field]);
  }
  std::vector<double> sorted = steps;
  std::ranges::sort(sorted);
  // Not the median: where every third file is missing, half of the steps are gaps.
  const double usual = sorted[(sorted.size() - 1) / 4];
  const auto is_gap = [&](double step) { return step > 1.6 * usual; };
  const auto first_gap = std::ranges::find_if(steps, is_gap);
  if (first_gap == steps.end()) return;
  const std::size_t before = first_gap - steps.begin();
  const auto gaps = std::ranges::count_if(steps, is_gap);
  notes.push_back({Severity::warning, "numbering-gap",
                   fmt::format("The numbering has a gap between {} and {}{}: images are missing, "
                               "so evenly spread angles would be wrong.",
                               name_of(files[before]), name_of(files[before + 1]),
                               gaps > 1 ? fmt::format(", and {} more", gaps - 1) : "")});
}

/// Two series count through the same numbers; time stamps, which also vary in several places,
/// don't.
void require_one_series(const std::vector<NumberedFile>& files, std::size_t first_varying) {
  const auto next = std::ranges::find_if(files, [&](const NumberedFile& file) {
    return file.numbers[first_varying] != files.front().numbers[first_varying];
  });
  if (next == files.end() || next - files.begin() < 2 ||
      next->numbers.back() != files.front().numbers.back()) {
    return;
  }
  throw bad_file(folder_of(next->path),
                 fmt::format("holds several series, which begin with {} and {}",
                             name_of(files.front()), name_of(*next)),
                 "Put each series in a folder of its own.");
}

}  // namespace

NumberedFile::NumberedFile(fs::path file, std::size_t prefix_length) : path(std::move(file)) {
  std::string stem = lower_name(path);
  stem.resize(stem.size() - lower_extension(path).size());
  std::ranges::replace(stem, '#', '_');
  for (std::size_t at = 0; at < stem.size();) {
    if (at < prefix_length || digits.find(stem[at]) == digits.npos) {
      pattern += stem[at++];
      continue;
    }
    const std::size_t end = number_end(stem, at);
    const bool negative = pattern == "-" || pattern.ends_with("_-");
    if (negative) pattern.pop_back();
    numbers.push_back((negative ? -1 : 1) * parse_number(stem.substr(at, end - at)).value_or(0));
    pattern += '#';
    at = end;
  }
}

std::vector<fs::path> in_order(std::vector<NumberedFile> files, Notes& notes) {
  std::ranges::stable_sort(files, {}, &NumberedFile::numbers);
  const auto twin = std::ranges::adjacent_find(files, {}, &NumberedFile::numbers);
  if (twin != files.end()) {
    throw bad_file(twin->path, fmt::format("has the same number as {}", name_of(twin[1])),
                   "Move the one that does not belong to the series away.");
  }
  if (files.size() > 2) {
    std::size_t field = 0;
    while (distinct_values(files, field) == 1) ++field;
    if (distinct_values(files, field) == files.size()) {
      note_gaps(files, field, notes);
    } else {
      require_one_series(files, field);
    }
  }
  std::vector<fs::path> paths;
  paths.reserve(files.size());
  for (NumberedFile& file : files) paths.push_back(std::move(file.path));
  return paths;
}

}  // namespace feldspar
