#include "recon/diagnostics/report/figures.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

namespace feldspar {
namespace {

std::string three_digits(double value) {
  const double size = std::abs(value);
  if (size >= 99.95) return fmt::format("{:.0f}", value);
  return fmt::format("{:.{}f}", value, size >= 9.995 ? 1 : 2);
}

/// 0 for a column with nothing under its heading.
std::size_t column_width(const TextRows& rows, std::size_t column) {
  std::size_t width = 0;
  for (std::size_t row = 1; row < rows.size(); ++row) {
    width = std::max(width, rows[row][column].size());
  }
  return width == 0 ? 0 : std::max(width, rows.front()[column].size());
}

}  // namespace

std::string seconds_text(double seconds) {
  const double size = std::abs(seconds);
  if (size == 0) return "0 s";
  if (size < 0.9995) return three_digits(seconds * 1e3) + " ms";
  if (size < 120) return three_digits(seconds) + " s";
  const double whole = std::round(size);
  return fmt::format("{}{:.0f} min {:.0f} s", seconds < 0 ? "-" : "", std::floor(whole / 60),
                     std::fmod(whole, 60));
}

std::string rate_text(double rate, std::string_view unit) {
  // Voxel updates are quoted in GUPS throughout the field.
  if (unit == "UPS") return three_digits(rate / 1e9) + " GUPS";
  constexpr std::array prefixes{"", "k", "M", "G", "T"};
  std::size_t prefix = 0;
  for (; rate >= 999.5 && prefix + 1 < prefixes.size(); ++prefix) rate /= 1000;
  return fmt::format("{} {}{}", three_digits(rate), prefixes[prefix], unit);
}

std::string percent_text(double share) { return fmt::format("{:.0f}%", 100 * share); }

std::string count_text(long long count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string columns_text(const TextRows& rows, std::string_view alignment) {
  std::vector<std::string> lines(rows.size());
  for (std::size_t column = 0; column < alignment.size(); ++column) {
    const std::size_t width = column_width(rows, column);
    if (width == 0) continue;
    for (std::size_t row = 0; row < rows.size(); ++row) {
      const std::string& cell = rows[row][column];
      lines[row] += alignment[column] == 'l' ? fmt::format("{:<{}}  ", cell, width)
                                             : fmt::format("{:>{}}  ", cell, width);
    }
  }
  std::string text;
  for (const std::string& line : lines)
    text += line.substr(0, line.find_last_not_of(' ') + 1) + '\n';
  return text;
}

}  // namespace feldspar
