#pragma once

#include <filesystem>

#include "ui/viewer/pictures/photographer.h"

namespace feldspar {

struct PictureFile {
  std::filesystem::path file;
  Motif motif = Motif::all;
  QSize size{1920, 1080};
  bool white = false;
  /// Of a movie; 0 for a still picture.
  double seconds = 0;
};

/// A PNG, or a movie in MP4. `progress` gets the share that is done.
void write_picture(Photographer::Setting setting, const ViewState& view, const PictureFile& request,
                   const std::stop_token& stop, const std::function<void(double)>& progress);

/// Empty if the user declines. `start` has the choices to begin with, and says if it is a movie.
std::optional<PictureFile> ask_for_picture(QWidget* parent, const PictureFile& start,
                                           bool has_scene);

}  // namespace feldspar
