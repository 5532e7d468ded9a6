#pragma once

#include <QString>
#include <filesystem>
#include <string_view>

namespace feldspar {

inline QString qt_text(std::string_view utf8) { return QString::fromUtf8(utf8); }

inline QString qt_path(const std::filesystem::path& path) {
  return QString::fromStdU16String(path.u16string());
}

inline std::filesystem::path std_path(const QString& path) { return path.toStdU16String(); }

}  // namespace feldspar
