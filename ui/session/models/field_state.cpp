#include "ui/session/models/field_state.h"

#include <QStringList>
#include <algorithm>

#include "recon/methods/method.h"
#include "recon/preprocess/steps/mending.h"
#include "ui/kit/qt_text.h"
#include "ui/session/models/scan_model.h"

namespace feldspar {
namespace {

/// Writes the fact behind an option into `shown`, and tells where it came from.
std::optional<Provenance> show_fact(const ScanFacts& facts, std::string_view name, Options& shown) {
  const auto show = [](const auto& fact, auto& member) -> std::optional<Provenance> {
    if (!fact) return std::nullopt;
    member = fact->value;
    return fact->from;
  };
  if (name == "beam") return show(facts.beam, shown.beam);
  if (name == "source-to-axis") return show(facts.source_to_axis_mm, shown.source_to_axis_mm);
  if (name == "source-to-detector") {
    return show(facts.source_to_detector_mm, shown.source_to_detector_mm);
  }
  if (name == "pixel") return show(facts.pixel_mm, shown.pixel_mm);
  if (name == "axis-offset") return show(facts.axis_offset_px, shown.axis_offset_px.value);
  if (name == "central-row") return show(facts.central_row_px, shown.central_row_px);
  if (name == "tilt") return show(facts.tilt_deg, shown.tilt_deg.value);
  if (name == "slant") return show(facts.slant_deg, shown.slant_deg);
  if (name == "helix-rise") return show(facts.helix_rise_mm, shown.helix_rise_mm);
  if (name == "axis-lean") return show(facts.axis_lean_deg, shown.axis_lean_deg);
  if (name == "detector-radius") return show(facts.detector_radius_mm, shown.detector_radius_mm);
  if (name == "circles") return show(facts.circles, shown.circles);
  if (name == "circle-step") return show(facts.circle_step_mm, shown.circle_step_mm);
  if (name == "input-kind") return show(facts.input_kind, shown.input_kind);
  if (name == "i0") return show(facts.i0, shown.i0.value);
  if (name == "direction" && facts.angles_deg) {
    shown.direction = Direction::given;
    return facts.angles_deg->from;
  }
  if (name == "arc" && arc_deg(facts)) {
    shown.arc_deg = arc_deg(facts);
    return facts.angles_deg->from;
  }
  return std::nullopt;
}

/// What the engine settled on where the settings leave it open.
OptionValue planned_value(const Job& job, const OptionSpec& spec) {
  Options planned = job.options;
  set_grid(planned, job.grid);
  return spec.get(planned);
}

/// What "Improve on every run" has put in the place of a setting.
std::optional<OptionValue> improved_value(const ScanModel& model, const OptionSpec& spec) {
  if (!model.options().of<Mending>().improve || !model.job() || spec.name == "improve" ||
      (spec.group != "corrections" && spec.group != "geometry" && spec.name != "extend-rows"))
    return std::nullopt;
  OptionValue chosen = spec.get(model.job()->options);
  if (chosen == spec.get(model.options()) || chosen == OptionValue{}) return std::nullopt;
  return chosen;
}

bool is_idle(const ScanModel& model, const OptionSpec& spec) {
  if (spec.group != "method") return false;
  Options options = model.options();
  if (options.method == "auto") options.method = model.job() ? model.job()->options.method : "fdk";
  return !method_uses(options, spec);
}

}  // namespace

FieldState field_state(const ScanModel& model, const OptionSpec& spec) {
  const OptionValue own = spec.get(model.options());
  FieldState state{.value = own,
                   .missing = std::ranges::count(model.missing(), &spec) > 0,
                   .automatic = own == OptionValue(std::string("auto")) && spec.get({}) != own,
                   .changed = own != spec.get(model.first_options()),
                   .idle = is_idle(model, spec)};

  // The arc is shown as it would be typed, which is before any reversal.
  Options unreversed = model.options();
  unreversed.direction.reset();
  Options shown;
  state.from = show_fact(spec.name == "arc" ? describe(model.scan(), unreversed) : model.facts(),
                         spec.name, shown);
  if (state.from && own != OptionValue{}) {
    state.from = state.changed ? Provenance::typed : Provenance::read;
  }
  // A direction that nobody has set comes with the arc.
  if (state.from == Provenance::typed && own == OptionValue{} &&
      model.options().arc_deg == model.first_options().arc_deg) {
    state.from = Provenance::read;
  }
  if (state.automatic) state.from.reset();
  if (const auto chosen = improved_value(model, spec)) {
    state.value = *chosen;
    state.from = Provenance::estimated;
    return state;
  }
  if (own != OptionValue{} && !state.automatic) return state;
  if (state.from) state.value = spec.get(shown);
  if (!model.job()) return state;

  Options estimated;
  if (show_fact(model.job()->facts, spec.name, estimated) == Provenance::estimated) {
    const OptionValue planned = planned_value(*model.job(), spec);
    if (planned == OptionValue{}) return state;
    state.value = planned;
    state.from = Provenance::estimated;
  } else if (!state.from &&
             (state.automatic || spec.group == find_option("size")->group || spec.count == 0)) {
    state.value = planned_value(*model.job(), spec);
    if (state.automatic && state.value != own) state.from = Provenance::estimated;
  }
  return state;
}

QString field_text(const OptionSpec& spec, const OptionValue& value) {
  const auto* numbers = std::get_if<Numbers>(&value);
  if (numbers == nullptr || spec.type == OptionType::bytes) {
    Options options;
    spec.store(options, value);
    return qt_text(option_text(options, spec));
  }
  // A pose for each view is more than anybody reads or types.
  if (numbers->size() > 100) return QString("%1 numbers").arg(numbers->size());
  QStringList parts;
  for (const double number : *numbers) {
    // Rounding errors of a geometry file would show as 1.2e-15.
    const bool zero = std::abs(number) < 1e-9 && spec.minimum <= 0;
    parts << QString::number(zero ? 0 : number, 'g', 6);
  }
  if (spec.type == OptionType::integer) return parts.join(spec.count > 3 ? ", " : " x ");
  const bool uniform = spec.count > 1 && parts.count(parts.front()) == parts.size();
  return uniform ? parts.front() : parts.join("; ");
}

double stepped(const OptionSpec& spec, double value, double steps) {
  double step = 0.05;
  if (spec.type == OptionType::integer) {
    step = 1;
  } else if (spec.unit == "px") {
    step = 0.25;
  } else if (std::abs(value) >= 10 || (value != 0 && spec.unit == "mm")) {
    step = std::pow(10, std::floor(std::log10(std::abs(value))) - 2);
  }
  // Through text, so that ten steps of 0.1 make exactly 1.
  const double moved = QString::number(value + steps * step, 'f', 9).toDouble();
  return std::clamp(moved, spec.minimum, spec.maximum);
}

}  // namespace feldspar
