#pragma once

#include "recon/io/geometry/rtk_geometry.h"
#include "recon/io/images/image_file.h"
#include "recon/scan/scan.h"

namespace feldspar {

/// Images with no scanner's file to describe them.
struct ImageScan {
  Scan scan;
  /// Where the pixels lie, if the files state an origin.
  std::optional<DetectorGrid> detector;
};

/// The first two axes of a stack's grid.
DetectorGrid detector_of(const Grid& grid, const StackLayout& layout);

/// The grid of a single file that states where its pixels lie; empty for any other scan.
std::optional<Grid> stated_stack_grid(const fs::path& path);

/// A folder of images, a stack, or one image, which stands for its series.
ImageScan open_image_scan(const fs::path& path, const Options& options);

/// Flat or dark fields as the user names them: images, stacks or folders.
SourcePointer open_references(const std::vector<std::string>& names, const Options& options);

}  // namespace feldspar
