#include "ui/session/jobs/export_volume.h"

#include "recon/io/volumes/volume_file.h"
#include "recon/io/volumes/volume_reader.h"
#include "recon/io/writers/volume_writer.h"
#include "ui/session/jobs/regions.h"

namespace feldspar {

Notes export_volume(const Result& result, const ExportRequest& request, const std::stop_token& stop,
                    const std::function<void(double)>& progress) {
  const Grid& whole = result.volume.grid();
  const Box box = request.region ? box_of_region(whole, *request.region) : Box{.size = whole.size};
  if (result.volume.on_disk())
    check_outputs(volume_files(request.file), {}, VolumeFile(result.file).files());
  OutputOptions output = request.output;
  output.recipe_follows = result.recipe.has_value();
  output.given_hounsfield = result.volume.unit() == hounsfield_unit;
  const std::unique_ptr<VolumeSink> sink = open_volume_sink(request.file, output);
  copy_volume(result.volume, *sink,
              {.box = box, .memory_limit_bytes = request.memory_limit_bytes, .progress = progress},
              stop);
  if (!result.recipe) return sink->notes();
  Recipe recipe = *result.recipe;
  if (request.region) set_grid(recipe.options, grid_of(whole, box));
  recipe.output = request.output;
  std::ranges::copy(volume_warnings(sink->notes()), std::back_inserter(recipe.warnings));
  if (output.given_hounsfield) {
    recipe.output.water_attenuation = result.recipe->output.water_attenuation;
    recipe.output.water_ball_mm = result.recipe->output.water_ball_mm;
  }
  save_recipe(recipe_path_for(request.file), recipe);
  return sink->notes();
}

}  // namespace feldspar
