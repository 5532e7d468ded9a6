#include "recon/methods/method.h"

#include "recon/base/error.h"
#include "recon/methods/iterative/iteration.h"
#include "recon/options/option_binding.h"

namespace feldspar {

Method fdk_method();
Method sart_method();
Method cgls_method();

namespace {

std::span<const Method> methods() {
  static const std::array all{fdk_method(), sart_method(), cgls_method()};
  return all;
}

}  // namespace

const Method& method_of(const Options& options) {
  const auto found = std::ranges::find(methods(), options.method, &Method::name);
  if (found != methods().end()) return *found;
  throw input_error("There is no method " + options.method + ".", "Choose another --method.");
}

OptionSpecs method_options() {
  OptionSpec choice{.group = "method", .type = OptionType::choice};
  OptionSpecs specs = iteration_options();
  for (const Method& method : methods()) {
    choice.choices.push_back(method.name);
    specs.insert(specs.end(), method.options.begin(), method.options.end());
  }
  specs.insert(
      specs.begin(),
      option(&Options::method, "method", "Method",
             "fdk is by far the quickest. sart and cgls do better with few views or a limited arc.",
             choice));
  return specs;
}

}  // namespace feldspar
