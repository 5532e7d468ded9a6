#include "app/output_flags.h"

#include "recon/core/text.h"
#include "recon/io/recipe_keys.h"

namespace feldspar {
namespace {

/// Text that is no list of numbers is left for the key to refuse.
OptionValue value_of(const std::string& text) {
  std::vector<double> numbers;
  for (const std::string_view word : split(text, text.find(';') == text.npos ? ", " : "; ")) {
    const std::optional<double> number = parse_number(word);
    if (!number) return text;
    numbers.push_back(*number);
  }
  return numbers;
}

}  // namespace

void OutputFlags::add_to(CLI::App& command) {
  const auto add = [&](std::string_view name, const char* form) {
    CLI::Option* flag = command.add_option(fmt::format("--{}", name));
    flags_.push_back(
        flag->description(recipe_key(name).help)->type_name(form)->take_last()->group("storage"));
  };
  add("type", "TYPE");
  add("range", "LOW,HIGH");
  add("water", "N");
  add("water-ball", "X,Y,Z,R");
  command.add_flag("--overwrite", overwrite_, "Replaces an existing output.")->group("storage");
  command
      .add_flag("--no-flush", no_flush_,
                "Does not wait for the disk. A power cut can then damage the result, and an "
                "interrupted run cannot be resumed.")
      ->group("storage");
}

void OutputFlags::apply(Recipe& recipe) const {
  for (const CLI::Option* flag : flags_) {
    if (!flag->empty()) {
      recipe_key(flag->get_single_name()).set(recipe, value_of(flag->results().back()));
    }
  }
  recipe.output.overwrite = overwrite_;
  recipe.output.flush = !no_flush_;
}

}  // namespace feldspar
