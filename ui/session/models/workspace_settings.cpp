// Settings that outlast a scan: presets, and what was typed for a folder.

#include "recon/run/presets.h"
#include "recon/run/recipe_template.h"
#include "ui/kit/preferences.h"
#include "ui/session/jobs/typed_settings.h"
#include "ui/session/models/workspace.h"

namespace feldspar {

void Workspace::remember_options() {
  // Merely opening a scan, or another recipe of it, is no typing.
  const bool typed = std::exchange(remembered_options_, scan_.options()) != scan_.options();
  if (!typed || !scan_.has_scan() || !preferences::remembering_settings.get()) return;
  rememberer_.start_next(
      [recipe = scan_.recipe(), own = scan_.opened().folder_options](const std::stop_token&) {
        remember_settings(recipe, own);
        return true;
      },
      [](bool) {});
}

void Workspace::save_preset(const QString& name) {
  saver_.start_next(
      [name, recipe = scan_.recipe(), facts = scan_.facts()](const std::stop_token&) {
        feldspar::save_preset(name.toStdString(), recipe, facts);
        return true;
      },
      [this, name](bool) {
        announce("Saved the preset " + name);
        Q_EMIT succeeded(Activity::save);
      },
      [this](const Failure& failure) { report(Activity::save, failure); });
}

void Workspace::apply_preset(const QString& name) {
  saver_.start_next(
      [name, facts = describe(scan_.scan(), scan_.first_options())](const std::stop_token&) {
        Recipe preset = load_recipe(preset_file(name.toStdString()));
        check_lendable(preset, facts);
        preset.made_for_pixels = {};
        return preset;
      },
      [this, name](const Recipe& preset) {
        Recipe recipe = scan_.recipe();
        for (const OptionSpec& spec : option_table()) {
          if (spec.group == "geometry" && spec.type != OptionType::path)
            spec.store(recipe.options, spec.get(scan_.first_options()));
        }
        apply_template(preset, true, scan_.scan(), recipe);
        scan_.set_output(recipe.output);
        scan_.set_options(recipe.options, "Preset " + name);
        announce("Applied the preset " + name);
      },
      [this](const Failure& failure) { report(Activity::open, failure); });
}

}  // namespace feldspar
