#include "app/output_flags.h"

#include "recon/io/recipes/recipe_keys.h"

namespace feldspar {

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
      recipe_key(flag->get_single_name()).set(recipe, flag->results().back());
    }
  }
  recipe.output.overwrite = overwrite_;
  recipe.output.flush = !no_flush_;
}

}  // namespace feldspar
