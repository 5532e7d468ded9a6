#include "recon/analysis/quality/metrics.h"

#include <fmt/ranges.h>
#include <toml++/toml.h>

#include <algorithm>
#include <cmath>
#include <ranges>

#include "recon/base/text.h"
#include "recon/io/input_file.h"

namespace feldspar {
namespace {

constexpr int limits_version = 1;

std::string key_of(const toml::key& key) {
  std::string name = lower_case(trimmed(key.str()));
  std::ranges::replace(name, '-', '_');
  return name;
}

Error bad_line(const fs::path& file, const toml::source_region& place, std::string_view problem,
               std::string remedy) {
  return input_error(fmt::format("{}, line {}: {}.", path_text(file), place.begin.line, problem),
                     std::move(remedy));
}

std::optional<double> number_of(const toml::node& node) {
  return node.is_string() ? parse_number(node.as_string()->get()) : node.value<double>();
}

Limit limit_from(const fs::path& file, const toml::key& metric, const toml::node& node) {
  const std::string remedy = fmt::format(
      "Under [{}], write minimum = NUMBER, maximum = NUMBER or both, once each.", metric.str());
  if (!node.is_table()) throw bad_line(file, metric.source(), "this is no limit", remedy);
  Limit limit;
  for (const auto& [key, value] : *node.as_table()) {
    const std::string name = key_of(key);
    const bool low = name == "minimum" || name == "min";
    std::optional<double>& bound = low ? limit.minimum : limit.maximum;
    const std::optional<double> number = number_of(value);
    if (bound || !number || std::isnan(*number) || !(low || name == "maximum" || name == "max")) {
      throw bad_line(file, key.source(), fmt::format("{} is not understood", key.str()), remedy);
    }
    bound = number;
  }
  if (limit.minimum && limit.maximum && *limit.minimum > *limit.maximum) {
    throw bad_line(file, metric.source(), "the minimum is above the maximum", "Swap them.");
  }
  return limit;
}

toml::table parse_limits(const fs::path& file) {
  try {
    return toml::parse(shallow(file, read_text(file)));
  } catch (const toml::parse_error& error) {
    throw bad_line(
        file, error.source(), error.description(),
        "Write [noise] on one line and maximum = 0.001 on the next, with a decimal point.");
  }
}

}  // namespace

std::string_view judgement_name(Judgement judgement) {
  return judgement == Judgement::pass ? "pass" : judgement == Judgement::fail ? "fail" : "no limit";
}

Judgement Limit::judge(std::optional<double> value) const {
  if (!minimum && !maximum) return Judgement::no_limit;
  const bool within =
      value && *value >= minimum.value_or(*value) && *value <= maximum.value_or(*value);
  return within ? Judgement::pass : Judgement::fail;
}

Judgement judge(const Limits& limits, const MetricValues& values) {
  Judgement worst = Judgement::no_limit;
  for (const MetricSpec& spec : metric_table) {
    worst = std::max(worst, limits[spec.metric].judge(values[spec.metric]));
  }
  return worst;
}

Limits load_limits(const fs::path& file) {
  Limits limits;
  const toml::table document = parse_limits(file);
  if (document.empty()) throw bad_file(file, "is empty", "Save the limits again.");
  for (const auto& [key, node] : document) {
    const std::string name = key_of(key);
    if (name == "format_version") {
      if (number_of(node) == limits_version) continue;
      throw bad_file(file, "has a format_version other than 1", "Open it with a later release.");
    }
    const auto* spec = std::ranges::find(metric_table, name, &MetricSpec::name);
    if (spec == metric_table.end() || limits[spec->metric] != Limit{}) {
      const auto names = metric_table | std::views::transform(&MetricSpec::name);
      throw bad_line(file, key.source(), fmt::format("{} is no metric, or comes twice", key.str()),
                     fmt::format("Use each of these at most once: {}.", fmt::join(names, ", ")));
    }
    limits[spec->metric] = limit_from(file, key, node);
  }
  return limits;
}

void save_limits(const fs::path& file, const Limits& limits) {
  std::string text =
      fmt::format("# Limits for `feldspar qa --limits`.\nformat_version = {}\n", limits_version);
  for (const MetricSpec& spec : metric_table) {
    const auto& [minimum, maximum] = limits[spec.metric];
    text += fmt::format("\n# {}{}{}\n[{}]\n", spec.help, spec.unit.empty() ? "" : "; in ",
                        spec.unit, spec.name);
    if (minimum) text += fmt::format("minimum = {}\n", *minimum);
    if (maximum) text += fmt::format("maximum = {}\n", *maximum);
  }
  replace_file(file, text);
}

}  // namespace feldspar
