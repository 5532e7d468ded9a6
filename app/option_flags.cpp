#include "app/option_flags.h"

#include <fmt/ranges.h>

#include "recon/base/os/file.h"
#include "recon/io/volumes/volume_reader.h"

namespace feldspar {
namespace {

std::string value_name(const OptionSpec& spec) {
  switch (spec.type) {
    case OptionType::choice: return fmt::to_string(fmt::join(spec.choices, "|"));
    case OptionType::path:
    case OptionType::paths: return "FILE";
    case OptionType::bytes: return "SIZE";
    case OptionType::text: return "TEXT";
    default: break;
  }
  std::string name = spec.count == 3 ? "X,Y,Z" : spec.count == 1 ? "N" : "N,…";
  return spec.allows_auto ? name + "|auto" : name;
}

std::string help_of(const OptionSpec& spec) {
  std::string help(spec.help);
  if (!spec.unit.empty()) help += fmt::format(" [{}]", spec.unit);
  const std::string preset = option_text({}, spec);
  return preset.empty() ? help : fmt::format("{} Default: {}.", help, preset);
}

CLI::Option* add_flag(CLI::App& command, const OptionSpec& spec) {
  if (spec.type == OptionType::boolean) {
    return command.add_flag(fmt::format("--{0},!--no-{0}", spec.name))
        ->description(help_of(spec))
        ->take_last();
  }
  CLI::Option* flag =
      command.add_option(fmt::format("--{}", spec.name))->description(help_of(spec));
  flag->type_name(value_name(spec));
  return spec.type == OptionType::paths ? flag->take_all() : flag->take_last();
}

}  // namespace

void OptionFlags::add_to(CLI::App& command, std::initializer_list<std::string_view> groups) {
  const auto wanted = [&](std::string_view group) {
    return groups.size() == 0 || std::ranges::count(groups, group) > 0;
  };
  for (const OptionSpec& spec : option_table()) {
    if (!wanted(spec.group)) continue;
    flags_.emplace_back(&spec, add_flag(command, spec)->group(std::string(spec.group)));
  }
  if (wanted("grid")) {
    command
        .add_option("--like", like_, "Uses the same size, voxel size and position as this volume.")
        ->type_name("IMAGE")
        ->group("grid");
  }
}

void OptionFlags::add_all(CLI::App& command, const OptionSpecs& specs) {
  for (const OptionSpec& spec : specs)
    flags_.emplace_back(&spec, add_flag(command, spec)->group(std::string(spec.group)));
}

void OptionFlags::add_named(CLI::App& command, std::initializer_list<std::string_view> names) {
  for (const std::string_view name : names) {
    const OptionSpec* spec = find_option(name);
    flags_.emplace_back(spec, add_flag(command, *spec));
  }
}

void OptionFlags::apply(Options& options) const {
  if (!like_.empty()) set_grid(options, read_grid(to_path(like_)));
  for (const auto& [spec, flag] : flags_) {
    if (flag->empty()) continue;
    const std::vector<std::string>& values = flag->results();
    set_option(options, *spec,
               spec->type == OptionType::paths ? OptionValue(values) : OptionValue(values.back()));
  }
}

}  // namespace feldspar
