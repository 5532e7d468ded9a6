#include "app/scan_argument.h"

#include "recon/base/error.h"
#include "recon/base/os/file.h"
#include "recon/base/text.h"
#include "recon/io/open_scan.h"

namespace feldspar {

NamedScan open_named_scan(const std::string& path, const OptionFlags& flags) {
  Recipe recipe = recipe_for(to_path(path));
  flags.apply(recipe.options);
  return {recipe, open_scan(recipe.scan, recipe.options)};
}

void add_scan_argument(CLI::App& command, std::string& path, const std::string& remark) {
  std::string help = "A folder of images, a scanner's metadata file, a 3D stack or a recipe.";
  if (!remark.empty()) help += ' ' + remark;
  command.add_option("SCAN", path, help)->required();
}

void check_saved_recipe_name(const std::string& name) {
  if (name.empty() || lower_case(name).ends_with(".toml")) return;
  throw input_error(name + " is not the name of a recipe.",
                    "Give --save a name that ends in .toml.");
}

CLI::Option* add_preset_flag(CLI::App& command, std::string& name) {
  return add_value(command, "--preset", "NAME", name,
                   "Applies a scanner preset that was saved in the window or by calibrate. Its "
                   "geometry is used only if the scan states none. Flags override it.");
}

}  // namespace feldspar
