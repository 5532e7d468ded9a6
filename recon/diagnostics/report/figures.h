#pragma once

#include <string>
#include <string_view>
#include <vector>

// Measurements as people read them.
namespace feldspar {

/// Such as "340 ms", "2.31 s" or "4 min 10 s".
std::string seconds_text(double seconds);
/// Three digits and a decimal prefix: (2.5e9, "B/s") gives "2.50 GB/s".
std::string rate_text(double rate, std::string_view unit);
std::string percent_text(double share);
/// Such as "1 slab" or "3 slabs".
std::string count_text(long long count, std::string_view noun);

using TextRows = std::vector<std::vector<std::string>>;

/// Aligned columns. `alignment` has an l or an r for each; a column with only a heading is left
/// out.
std::string columns_text(const TextRows& rows, std::string_view alignment);

}  // namespace feldspar
