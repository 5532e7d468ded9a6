#pragma once

#include "recon/io/input_file.h"

namespace feldspar {

/// Columns of numbers as programs and spreadsheets save them: apart by tabs, semicolons, commas or
/// spaces, perhaps under titles, comments and other lines.
class TextTable {
 public:
  explicit TextTable(fs::path path);

  std::size_t rows() const { return rows_.size(); }
  /// The columns that hold numbers.
  const std::vector<std::size_t>& number_columns() const { return number_columns_; }
  /// In lower case; empty if the column has none.
  std::string title(std::size_t column) const;
  /// Throws, naming the line, if a row has no number there.
  std::vector<double> column(std::size_t column) const;

 private:
  struct Row {
    std::size_t line = 0;
    std::vector<std::string> cells;
    std::vector<std::size_t> number_columns;
  };

  void find_data();

  fs::path path_;
  std::vector<std::string> titles_;
  std::vector<Row> rows_;
  std::vector<std::size_t> number_columns_;
};

/// Whether a column's title or a heading, in lower case, speaks of angles.
bool names_angles(std::string_view title);

/// Whether each is one more than the last, as in a column that numbers the views.
bool counts_up(const std::vector<double>& numbers);

}  // namespace feldspar
