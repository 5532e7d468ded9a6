#include "recon/io/writers/projection_writer.h"

#include "recon/base/parallel.h"
#include "recon/io/images/sources.h"
#include "recon/io/writers/formats.h"
#include "recon/io/writers/output_claim.h"
#include "recon/io/writers/volume_writer.h"

namespace feldspar {
namespace {

Coding coding_of(const StackLayout& layout) {
  return {.type = layout.type == PixelType::u16 ? SampleType::uint16 : SampleType::float32};
}

std::string stored_view(const ProjectionSource& source, std::int64_t view) {
  const StackLayout layout = source.layout();
  std::string pixels(layout.rows * layout.row_bytes(), '\0');
  source.read(static_cast<int>(view), {0, layout.rows}, std::as_writable_bytes(std::span(pixels)));
  return pixels;
}

}  // namespace

void write_projection_folder(const fs::path& target, const ProjectionSource& source,
                             const std::stop_token& stop) {
  std::error_code ignored;  // The claim reports it.
  const fs::path folder = without_final_slash(fs::weakly_canonical(fs::absolute(target), ignored));
  fs::create_directories(folder.parent_path(), ignored);
  check_outputs({folder}, {}, files_of(source));
  require_replaceable(folder, true);
  OutputClaim claim(folder);
  claim.keep_files(false);
  claim.clear();
  const fs::path& partial = claim.files().partial;
  fs::create_directory(partial, ignored);
  const StackLayout layout = source.layout();
  const FileHeader file_header =
      plain_tiff_header({{.size = {layout.columns, layout.rows, 1}}, coding_of(layout)});
  parallel_for(layout.views, [&](std::int64_t view) {
    throw_if_stopped(stop);
    File::open_for_writing(partial / fmt::format("view_{:04}.tif", view))
        .write_at(0, file_header.before + stored_view(source, view) + file_header.after);
  });
  writing_to(folder, [&] {
    if (!fs::equivalent(folder, ".", ignored)) return claim.publish(partial);
    // The user's shell is in this folder, so it has to stay.
    for (const fs::path& old : files_in(folder)) fs::remove(old);
    for (const fs::path& file : files_in(partial)) fs::rename(file, folder / file.filename());
  });
}

void write_projection_stack(const fs::path& file, const ProjectionSource& source,
                            std::array<double, 2> pixel_mm, const std::stop_token& stop) {
  const StackLayout layout = source.layout();
  Grid grid = centred_grid({layout.columns, layout.rows, 1}, {pixel_mm[0], pixel_mm[1], 1});
  grid.size[2] = layout.views;
  const std::string header = metaimage_header({grid, coding_of(layout), "", false}).before;
  const std::int64_t view_bytes = layout.rows * layout.row_bytes();

  OutputClaim claim(file);
  require_replaceable(file, true);
  check_outputs({file}, {}, files_of(source));
  claim.keep_files(false);
  claim.clear();
  claim.require_space(layout.views * view_bytes);
  const File partial = File::open_for_writing(claim.files().partial);
  partial.write_at(0, header);
  parallel_for(layout.views, [&](std::int64_t view) {
    throw_if_stopped(stop);
    partial.write_at(std::ssize(header) + view * view_bytes, stored_view(source, view));
  });
  partial.flush();
  claim.publish(partial.path());
}

}  // namespace feldspar
