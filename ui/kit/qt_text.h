#pragma once

#include <QString>
#include <QStringList>
#include <filesystem>
#include <string_view>
#include <vector>

namespace feldspar {

inline QString qt_text(std::string_view utf8) { return QString::fromUtf8(utf8); }

inline QString qt_path(const std::filesystem::path& path) {
  return QString::fromStdU16String(path.u16string());
}

inline std::filesystem::path std_path(const QString& path) { return path.toStdU16String(); }

inline QStringList qt_texts(const std::vector<std::string>& texts) {
  QStringList list;
  for (const std::string& text : texts) list << qt_text(text);
  return list;
}

}  // namespace feldspar
