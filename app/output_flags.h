#pragma once

#include <CLI/App.hpp>

#include "recon/io/recipes/recipe.h"

namespace feldspar {

/// The flags that say how a volume is stored. Like OptionFlags, it must outlive the parsing.
class OutputFlags {
 public:
  void add_to(CLI::App& command);
  /// Overrides `recipe.output` with the flags that were given.
  void apply(Recipe& recipe) const;

 private:
  std::vector<const CLI::Option*> flags_;
  bool overwrite_ = false;
  bool no_flush_ = false;
};

}  // namespace feldspar
