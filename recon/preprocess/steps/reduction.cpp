#include "recon/preprocess/steps/reduction.h"

#include <fmt/ranges.h>

#include <charconv>

#include "recon/base/error.h"
#include "recon/base/size_limits.h"
#include "recon/base/text.h"
#include "recon/options/option_binding.h"
#include "recon/preprocess/projection_step.h"
#include "recon/preprocess/steps/reduced_sources.h"
#include "recon/scan/turned.h"

namespace feldspar {
namespace {

/// Makes "100 - 120", "100–120" and "100..120" all "100-120".
std::string with_plain_ranges(std::string text) {
  for (const std::string_view dash : {"–", "..", " -", "- "}) {
    for (auto at = text.find(dash); at != std::string::npos; at = text.find(dash)) {
      text.replace(at, dash.size(), "-");
    }
  }
  return text;
}

int view_number(std::string_view text, const Reduction& options, int views) {
  int view = -1;
  const char* end = std::to_address(text.end());
  if (std::from_chars(std::to_address(text.begin()), end, view).ptr != end || view < 0 ||
      view >= views) {
    throw input_error(
        fmt::format("skip-views {}: \"{}\" is not the number of a view.", options.skipped_views,
                    text),
        fmt::format("Give numbers from 0 to {} and ranges, such as 0,17,100-120.", views - 1));
  }
  return view;
}

PixelBlocks pixel_blocks(const Reduction& options, const StackLayout& stored) {
  const auto [left, right, top, bottom] = options.crop_px;
  const auto [width, height] = options.binning;
  const PixelBlocks blocks{.first_column = static_cast<int>(left),
                           .first_row = static_cast<int>(top),
                           .width = static_cast<int>(width),
                           .height = static_cast<int>(height),
                           .columns = static_cast<int>((stored.columns - left - right) / width),
                           .rows = static_cast<int>((stored.rows - top - bottom) / height)};
  if (blocks.columns < 2 || blocks.rows < 1) {
    throw input_error(fmt::format("Crop {} and binning {} leave nothing of {} × {} pixels.",
                                  fmt::join(options.crop_px, ","), fmt::join(options.binning, ","),
                                  stored.columns, stored.rows),
                      "Give --crop as the pixels to drop at the left, right, top and bottom.");
  }
  return blocks;
}

Geometry reduced(const Geometry& stored, const Scan& scan, const std::vector<int>& views,
                 const PixelBlocks& blocks) {
  Geometry result{.beam = stored.beam,
                  .columns = blocks.columns,
                  .rows = blocks.rows,
                  .detector_radius_mm = stored.detector_radius_mm};
  const double column = blocks.first_column + (blocks.columns * blocks.width - 1) / 2.0;
  const double row = blocks.first_row + (blocks.rows * blocks.height - 1) / 2.0;
  for (const int index : views) {
    // A picture that moved to the right is what a detector that moved to the left would see.
    const auto [right, down] =
        scan.shifts_px.empty() ? std::array{0.0, 0.0} : scan.shifts_px[index];
    View& view = result.views.emplace_back(
        recentred(stored, stored.views[index], column - right, row - down));
    view.column_step = blocks.width * view.column_step;
    view.row_step = blocks.height * view.row_step;
  }
  return result;
}

void take_blocks(Job& job, const Scan& scan, bool turn, const PixelBlocks& blocks) {
  for (auto* images : {&job.projections, &job.all_views, &job.flats, &job.late_flats, &job.darks}) {
    *images = in_blocks(*images, blocks);
    if (turn) *images = turned(*images);
  }
  // The geometry comes turned already, and three more quarter turns undo that.
  if (turn) job.geometry = turned(turned(turned(job.geometry)));
  job.geometry = reduced(job.geometry, scan, job.kept_views, blocks);
  if (turn) job.geometry = turned(job.geometry);
}

/// Shifts, choice of views, crop, binning and the quarter turn, for images and geometry alike.
void reduce(Job& job, const Scan& scan) {
  const StackLayout stored = scan.projections->layout();
  if (!scan.shifts_px.empty() && std::ssize(scan.shifts_px) != stored.views) {
    throw input_error(fmt::format("{}: there are {} shifts for {} views.", job.options.shifts_file,
                                  scan.shifts_px.size(), stored.views),
                      "Give a line of numbers for every view, also for those left out. A first "
                      "line with a word or a gap in it is taken for titles.");
  }
  const bool turn = needs_turning(scan, job.options);
  const PixelBlocks blocks = pixel_blocks(job.options.of<Reduction>(), stored);
  job.kept_views = kept_views(job.options.of<Reduction>(), stored.views);
  job.all_views = job.projections;
  job.projections = with_views(job.projections, job.kept_views);
  if (blocks.width * blocks.height > 1) {
    Job unbinned = job;
    take_blocks(unbinned, scan, turn,
                {.first_column = blocks.first_column,
                 .first_row = blocks.first_row,
                 .width = 1,
                 .height = 1,
                 .columns = blocks.columns * blocks.width,
                 .rows = blocks.rows * blocks.height});
    job.unbinned = std::make_shared<Job>(std::move(unbinned));
  }
  take_blocks(job, scan, turn, blocks);
}

}  // namespace

bool needs_turning(const Scan& scan, const Options& options) {
  return scan.geometry ? axis_lies_along_rows(*scan.geometry)
                       : options.rotation_axis == RotationAxis::horizontal;
}

std::vector<int> kept_views(const Reduction& options, int views) {
  std::vector<bool> skipped(views);
  const std::string list = with_plain_ranges(options.skipped_views);
  for (const std::string_view range : split(list, ",; \t\r\n")) {
    const std::size_t dash = range.find('-', 1);
    const int from = view_number(range.substr(0, dash), options, views);
    const int to =
        dash == std::string_view::npos ? from : view_number(range.substr(dash + 1), options, views);
    for (int view = std::min(from, to); view <= std::max(from, to); ++view) skipped[view] = true;
  }
  std::vector<int> kept;
  for (int view = 0; view < views; view += static_cast<int>(options.view_step)) {
    if (!skipped[view]) kept.push_back(view);
  }
  if (std::ssize(kept) < std::min(views, 2)) {
    throw input_error(fmt::format("Only {} of the {} views would be used.", kept.size(), views),
                      "Leave out fewer with --skip-views and --view-step.");
  }
  return kept;
}

ProjectionStep reduction_step() {
  return {.phase = ProjectionStep::Phase::stored,
          .options = in_group(
              "reduce",
              {option(&Reduction::crop_px, "crop", "Crop",
                      "Pixels to drop at the left, right, top and bottom of the stored images. "
                      "Pitch, axis offset and central row still refer to the whole images.",
                      {.unit = "px", .minimum = 0, .maximum = max_detector_side}),
               option(&Reduction::binning, "bin", "Binning",
                      "Averages blocks of pixels: one number, or width and height. Pitch, axis "
                      "offset and central row still refer to the stored pixels.",
                      {.unit = "px", .minimum = 1, .maximum = 64}),
               option(&Reduction::skipped_views, "skip-views", "Leave out views",
                      "The views to leave out, numbered from 0, such as 0,17,100-120. A range "
                      "includes both ends.",
                      {.per_scan = true}),
               option(&Reduction::view_step, "view-step", "View step",
                      "Uses only every Nth view: 2 uses every second view, and so on.",
                      {.minimum = 1, .maximum = 1000})}),
          .wrap = reduce};
}

}  // namespace feldspar
