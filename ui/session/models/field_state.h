#pragma once

#include <QString>
#include <optional>

#include "recon/catalogue/option_table.h"
#include "recon/scan/scan.h"

namespace feldspar {

class ScanModel;

/// What the form shows for one option: the value in force, whoever gave it.
struct FieldState {
  OptionValue value;
  /// Empty for a default, and for a setting that says nothing about the scan.
  std::optional<Provenance> from;
  bool missing = false;
  bool automatic = false;  ///< Set to `auto`; `value` is the estimate once there is one.
  bool changed = false;    ///< Since the scan was opened.
  bool idle = false;       ///< It belongs to another method.
};

FieldState field_state(const ScanModel& model, const OptionSpec& spec);

/// Short, and in a form that set_option() reads back.
QString field_text(const OptionSpec& spec, const OptionValue& value);

/// The value after so many presses of an arrow key, within the option's range.
double stepped(const OptionSpec& spec, double value, double steps);

}  // namespace feldspar
