#include "ui/session/jobs/batch.h"

#include "recon/io/writers/volume_writer.h"
#include "ui/kit/qt_text.h"

namespace feldspar {
namespace {

namespace fs = std::filesystem;

void apply_template(const Recipe& pattern, bool lend_geometry, OpenedScan& opened) {
  Options& options = opened.recipe.options;
  const bool lend = lend_geometry && !missing_options(describe(opened.scan, options)).empty();
  for (const OptionSpec& spec : option_table()) {
    const OptionValue value = spec.get(pattern.options);
    // "Estimate it" is a way of working, even for a value that belongs to one scan.
    const bool estimate = spec.allows_auto && std::holds_alternative<std::string>(value);
    const bool lent = lend && spec.group == find_option("pixel")->group &&
                      spec.type != OptionType::path && spec.get(options) == spec.get({});
    if (!spec.per_scan || estimate || lent) spec.store(options, value);
  }
  opened.recipe.output = pattern.output;
  opened.recipe.output.overwrite = false;
}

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
    if (pattern) apply_template(*pattern, settings.lend_geometry, opened);
    opened.recipe.output.resume = true;
    return opened;
  };
  return {.open = open, .output = [=] { return unused_output(scan, settings, begun); }};
}

}  // namespace feldspar
