#pragma once

#include <span>
#include <utility>

#include "recon/options/option_spec.h"

namespace feldspar {

struct Scan;

/// Every option, by group: those of Options itself, and those of each step, trajectory and method.
std::span<const OptionSpec> option_table();
const OptionSpec* find_option(std::string_view name);

/// `options` with these set by name, for code that need not see the modules' structs.
Options with_options(Options options,
                     std::initializer_list<std::pair<std::string_view, OptionValue>> settings);

/// Command-line arguments for all that differs from the defaults.
std::vector<std::string> option_arguments(const Options& options);

/// An option that `scan` was opened with and that differs now, so that it must be opened again.
const OptionSpec* changed_since_opening(const Scan& scan, const Options& then, const Options& now);

}  // namespace feldspar
