#include <fmt/ranges.h>

#include <algorithm>
#include <sstream>

#include "recon/analysis/part/results.h"
#include "recon/base/parallel.h"
#include "recon/catalogue/option_table.h"
#include "recon/engine/arrays/array_ends.h"
#include "sdk/internals.h"

namespace feldspar::v1 {
namespace {

const OptionSpec& analysis_option(std::string_view name) {
  if (name == "threads" || name == "memory-limit") return *find_option(name);
  const OptionSpecs& specs = analysis_options();
  const auto found = std::ranges::find(specs, name, &OptionSpec::name);
  if (found != specs.end()) return *found;
  std::vector<std::string_view> names(specs.size());
  std::ranges::transform(specs, names.begin(), &OptionSpec::name);
  throw input_error(fmt::format("An analysis has no option \"{}\".", name),
                    fmt::format("Choose from --{}.", fmt::join(names, ", --")));
}

void set_in(AnalysisPlan& plan, feldspar::Options& options, std::string_view name,
            const std::string& text) {
  if (name != "minimum" && name != "maximum")
    return set_option(options, analysis_option(name), text);
  std::istringstream lines(text);
  for (std::string line; std::getline(lines, line);)
    add_limits({line}, name == "minimum" ? &Limit::minimum : &Limit::maximum, plan);
}

}  // namespace

Analysis& Analysis::set(std::string_view name, std::string_view text) {
  with_public_errors([&] {
    feldspar::Options trial;
    AnalysisPlan plan;
    set_in(plan, trial, name, std::string(text));
    texts_[std::string(name)] = text;
  });
  return *this;
}

std::string Internals::results_json(
    const Analysis& analysis, const std::function<QaSubject(std::optional<std::int64_t>)>& open,
    const std::stop_token& stop) {
  AnalysisPlan plan =
      analysis.template_.empty() ? AnalysisPlan{} : load_template(analysis.template_);
  feldspar::Options options;
  options.edit<AnalysisOptions>() = plan.options;
  for (const auto& [name, text] : analysis.texts_) set_in(plan, options, name, text);
  plan.options = options.of<AnalysisOptions>();
  check_plan(plan);
  std::string json;
  with_threads(allowed_threads(options.threads), [&] {
    const QaSubject subject = open(options.memory_limit_bytes);
    const Work work{analysis_memory_bytes(subject.volume, options.memory_limit_bytes), stop,
                    [&](std::string_view /*step*/, double share) {
                      if (analysis.progress_) analysis.progress_({share});
                    }};
    feldspar::Analysis found = analyse(subject.volume, plan.options, work);
    add_volume_warnings(subject, found);
    json = analysis_json({found, figures_of(found, plan.limits)});
  });
  return json;
}

std::string Analysis::results_json(const std::filesystem::path& volume,
                                   const std::stop_token& stop) const {
  return with_public_errors([&] {
    return Internals::results_json(
        *this,
        [&](std::optional<std::int64_t> limit) { return open_for_analysis(volume, limit, stop); },
        stop);
  });
}

std::string Analysis::results_json(const Input& volume, const Grid& grid,
                                   const std::stop_token& stop) const {
  return with_public_errors([&] {
    const ArrayView array = engine_array(volume);
    const feldspar::Grid own = engine_grid(grid);
    require_shape(array, own);
    if (array.card >= 0 || !array.is_dense())
      throw input_error("An analysis runs on the CPU, on a volume without gaps.",
                        "Give a contiguous copy in the computer's memory.");
    return Internals::results_json(
        *this,
        [&](std::optional<std::int64_t> /*limit*/) {
          return QaSubject{.volume = std::make_shared<const feldspar::Volume>(own, array.data)};
        },
        stop);
  });
}

}  // namespace feldspar::v1
