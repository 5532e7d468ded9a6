#pragma once

#include <QStringList>

#include "ui/session/jobs/input.h"

namespace feldspar {

struct Arguments {
  QStringList paths;  ///< Absolute.
  std::vector<Setting> settings;
  bool demo = false;
  bool reconstruct = false;
  int live_views = 0;
  QString screenshot;
  QString restore;
  QString output;  ///< Absolute.
};

/// Throws an input error for bad usage. Answers --help and --version, and then exits.
Arguments parse_arguments(const QStringList& words);

}  // namespace feldspar
