#include "ui/session/jobs/typed_settings.h"

#include "recon/base/os/host.h"
#include "recon/io/input_file.h"
#include "recon/volume/run_identity.h"

namespace feldspar {
namespace {

fs::path settings_file_of(const fs::path& scan) {
  std::string name = digest_of(path_text(without_final_slash(fs::weakly_canonical(scan))));
  std::erase_if(name, [](unsigned char letter) { return std::isalnum(letter) == 0; });
  return state_folder() / "typed" / (name + ".toml");
}

}  // namespace

void remember_settings(const Recipe& recipe, const Options& own) {
  try {
    const fs::path file = settings_file_of(recipe.scan);
    if (recipe.options == own) {
      fs::remove(file);
      return;
    }
    fs::create_directories(file.parent_path());
    save_recipe(file, {.scan = recipe.scan, .options = recipe.options});
  } catch (const std::runtime_error&) {  // NOLINT(bugprone-empty-catch)
  }
}

std::optional<OpenedScan> open_as_remembered(const fs::path& scan) {
  try {
    const fs::path file = settings_file_of(scan), own = recipe_file_of(scan);
    if (!fs::exists(file) || (!own.empty() && fs::last_write_time(own) > fs::last_write_time(file)))
      return std::nullopt;
    Recipe recipe = recipe_for(scan);
    recipe.options = load_recipe(file).options;
    OpenedScan opened = reopen_scan(recipe);
    opened.remembered = true;
    return opened;
  } catch (const std::runtime_error&) {
    return std::nullopt;
  }
}

}  // namespace feldspar
