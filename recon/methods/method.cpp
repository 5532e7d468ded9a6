#include "recon/methods/method.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "recon/base/error.h"
#include "recon/methods/iterative/iteration.h"
#include "recon/options/option_binding.h"

namespace feldspar {

Method fdk_method();
Method sart_method();
Method cgls_method();
Method pwls_method();

namespace {

std::span<const Method> methods() {
  static const std::array all{fdk_method(), sart_method(), cgls_method(), pwls_method()};
  return all;
}

}  // namespace

const Method& method_of(const Options& options) {
  const auto found = std::ranges::find(methods(), options.method, &Method::name);
  if (found != methods().end()) return *found;
  throw input_error("There is no method " + options.method + ".", "Choose another --method.");
}

OptionSpecs method_options() {
  OptionSpec choice{
      .group = "method", .choices = {"auto"}, .usual = "fdk", .type = OptionType::choice};
  OptionSpecs specs = iteration_options();
  for (const Method& method : methods()) {
    choice.choices.push_back(method.name);
    specs.insert(specs.end(), method.options.begin(), method.options.end());
  }
  specs.insert(specs.begin(),
               option(&Options::method, "method", "Method",
                      "fdk is filtered backprojection, and by far the quickest. pwls does better "
                      "with noisy or few views, and sart and cgls are plain iterative methods. "
                      "auto uses fdk if the trajectory allows it, and otherwise sart.",
                      choice));
  return specs;
}

bool method_uses(const Options& options, const OptionSpec& spec) {
  const Method& method = method_of(options);
  static const OptionSpecs shared = iteration_options();
  const auto is_in = [&](const OptionSpecs& specs) {
    return std::ranges::count(specs, spec.name, &OptionSpec::name) > 0;
  };
  if (spec.name == "method" || is_in(method.options)) return true;
  if (method.in_slabs) return false;
  const bool chooses_start = method.name == "pwls";
  const bool starts_from_fdk =
      option_text(options, *std::ranges::find(shared, "start", &OptionSpec::name)) == "fdk";
  return (is_in(shared) && !(chooses_start && spec.name == "start")) || spec.name == "pad" ||
         spec.name == "extend-rows" ||
         (starts_from_fdk && !chooses_start && spec.group == "filter" && spec.name != "precision");
}

std::optional<Note> unused_options_note(const Options& options) {
  static const OptionSpecs all = method_options();
  std::vector<std::string_view> unused;
  for (const OptionSpec& spec : all) {
    if (!method_uses(options, spec) && !is_usual(options, spec)) unused.push_back(spec.name);
  }
  if (unused.empty()) return std::nullopt;
  return Note{
      Severity::info, "unused-options",
      fmt::format("Without effect on {}: --{}.", options.method, fmt::join(unused, ", --"))};
}

}  // namespace feldspar
