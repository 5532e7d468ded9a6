#include "ui/session/jobs/result.h"

#include "ui/kit/qt_text.h"

namespace feldspar {

QString scan_name(const std::filesystem::path& scan) {
  static const QStringList generic{"projections", "projection", "proj", "projs", "images",
                                   "raw",         "data",       "scan", "tiff",  ""};
  for (auto path = scan.lexically_normal(); path.has_relative_path(); path = path.parent_path()) {
    // A folder called "tooth_2.5um" has no extension to drop.
    const QString extension = qt_path(path.extension());
    const bool is_file_type = extension.size() > 1 && extension[1].isLetter();
    QString name = qt_path(is_file_type ? path.stem() : path.filename());
    if (!generic.contains(name, Qt::CaseInsensitive)) return name;
  }
  return "scan";
}

bool Result::is_of(const std::filesystem::path& scan) const {
  return recipe && same_scan(recipe->scan, scan);
}

bool same_scan(const std::filesystem::path& a, const std::filesystem::path& b) {
  return (a / "").lexically_normal() == (b / "").lexically_normal();
}

}  // namespace feldspar
