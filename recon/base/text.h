#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace feldspar {

std::string_view trimmed(std::string_view text);
/// ASCII letters only, whatever the locale.
std::string lower_case(std::string_view text);
/// The pieces between any of `separators`, without empty ones.
std::vector<std::string_view> split(std::string_view text, std::string_view separators);

/// A finite number that fills the whole text, with a decimal point or a decimal comma.
std::optional<double> parse_number(std::string_view text);

/// Quoted, and with an apostrophe before what a spreadsheet would take for a formula.
std::string csv_text(std::string_view text);

/// Such as "1 view" or "3 views".
std::string with_noun(std::int64_t count, std::string_view noun);

/// Such as "2.1 GiB".
std::string bytes_text(std::int64_t bytes);

}  // namespace feldspar
