#include "ui/session/jobs/batch.h"

#include "recon/io/writers/volume_writer.h"
#include "recon/run/recipe_template.h"
#include "ui/kit/qt_text.h"

namespace feldspar {
namespace {

namespace fs = std::filesystem;

fs::path unused_output(const fs::path& scan, const BatchSettings& settings, const fs::path& begun) {
  const fs::path folder = settings.folder.empty() ? scan.parent_path() : settings.folder;
  for (int number = 1;; ++number) {
    const QString suffix = number == 1 ? "" : "-" + QString::number(number);
    fs::path file =
        folder / std_path(scan_name(scan) + "-volume" + suffix + qt_text(settings.extension));
    const bool taken = fs::exists(file) || fs::exists(recipe_path_for(file));
    if (!taken && (file == begun || !resumable_share(file))) return file;
  }
}

}  // namespace

RunRequest batch_request(const fs::path& scan, const BatchSettings& settings,
                         const fs::path& begun) {
  const auto open = [scan, settings] {
    OpenedScan opened = open_scan_with(scan);
    const auto pattern =
        settings.template_file.empty() ? settings.pattern : load_recipe(settings.template_file);
    if (pattern) apply_template(*pattern, settings.lend_geometry, opened.scan, opened.recipe);
    opened.recipe.output.resume = true;
    return opened;
  };
  return {.open = open, .output = [=] { return unused_output(scan, settings, begun); }};
}

}  // namespace feldspar
