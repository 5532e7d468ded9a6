#include "recon/align/alignment.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "recon/align/arc_fit.h"
#include "recon/align/central_row.h"
#include "recon/align/pose_fit.h"
#include "recon/align/seams.h"
#include "recon/check/focus_search.h"
#include "recon/preprocess/steps/reduction.h"

namespace feldspar {
namespace {

// Pixels along a side of the copies that are compared, at most. A position is found to a hundredth
// of one, so larger copies would only be slower.
constexpr double fine_side = 300;
constexpr int coarse_columns = 112;
constexpr int coarse_directions = 16;
constexpr int fine_directions = 64;
constexpr double largest_tilt_error_deg = 0.2;

double rising(double value, double from, double to) {
  return std::clamp((value - from) / (to - from), 0.0, 1.0);
}
double rounded(double value) { return std::round(value * 1000) / 1000 + 0.0; }

struct Subject {
  Job job;
  Survey survey;
  int column_factor = 1;
};

/// The offset that puts the axis in the middle of what the crop leaves.
double middle_offset_px(const Scan& scan, const Options& options) {
  const auto [left, right, top, bottom] = options.of<Reduction>().crop_px;
  return static_cast<double>(needs_turning(scan, options) ? top - bottom : left - right) / 2;
}

/// Rows are binned as they are read; columns wait for a filter that does not alias.
Subject subject_of(const Scan& scan, Options options, const std::stop_token& stop) {
  const bool turn = needs_turning(scan, options);
  if (!options.axis_offset_px.value) options.axis_offset_px.value = middle_offset_px(scan, options);
  // A speck of a grid, since none is reconstructed and the default one may be refused.
  options.size = {1, 1, 1};
  const Geometry whole = make_job(scan, options).geometry;
  const double side = std::sqrt(static_cast<double>(whole.columns) * whole.rows);
  const int factor =
      std::clamp(static_cast<int>(std::ceil(side / fine_side)), 1, std::max(1, whole.columns / 64));
  options.edit<Reduction>().binning[turn ? 0 : 1] = std::clamp(whole.rows / 8, 1, factor);
  const Job job = make_job(scan, options);
  Survey survey = survey_scan(job, stop);
  return {with_estimates(scan, job, survey), std::move(survey), factor};
}

double half_fan_rad(const Geometry& geometry) {
  if (geometry.beam == Beam::parallel) return 0;
  const CircularScan circle = nearest_circular_scan(geometry);
  return std::atan(circle.columns * circle.pixel_mm[0] / 2 / circle.source_to_detector_mm);
}

struct Candidate {
  FittedPose fit;
  double rival = 0;

  double correlation() const { return fit.agreement.correlation(); }
};

/// The better one must be so by a margin, and in one direction of view after another.
double direction_confidence(const Candidate& better, const Candidate& worse) {
  std::vector<std::pair<double, double>> leads;
  double weights = 0;
  double sum = 0;
  for (std::size_t i = 0; i < better.fit.by_direction.size(); ++i) {
    const Agreement& a = better.fit.by_direction[i];
    const Agreement& b = worse.fit.by_direction[i];
    if (a.difference <= 0 || b.difference <= 0) continue;
    // Toward the ends of a short scan's overlap, few rays have an opposite.
    const double weight = std::pow(std::min(a.pairs, b.pairs), 2);
    leads.emplace_back(weight, std::log((1 - b.correlation()) / (1 - a.correlation())));
    weights += weight;
    sum += weight * leads.back().second;
  }
  if (leads.size() < 6) return 0;
  const double mean = sum / weights;
  double variance = 1e-12;
  for (const auto& [weight, lead] : leads)
    variance += std::pow(weight / weights * (lead - mean), 2);
  return rising(mean / std::sqrt(variance), 2, 6) * rising(mean, 0, 0.02);
}

void judge(Alignment& alignment, const Candidate& best, int column_factor) {
  const double likeness = rising(best.correlation(), 0.05, 0.65);
  const double uniqueness = rising(best.rival, 1, 0.7);
  const double precision = 1 / (1 + std::pow(best.fit.offset_error_px / (0.3 * column_factor), 2));
  alignment.confidence = rounded(likeness * uniqueness * precision);
  if (alignment.trusted()) return;
  if (likeness <= std::min(uniqueness, precision) || likeness < least_trusted_confidence) {
    alignment.doubt =
        "Views from opposite sides hardly agree at any offset. Check the arc, the distances and "
        "which way the axis lies in the image; or the object may have moved, or be lost in noise.";
  } else if (uniqueness < precision) {
    alignment.doubt = "Another offset fits nearly as well. Sweep the axis offset to choose by eye.";
  } else {
    alignment.doubt =
        "The object shows too little detail to fix the axis. Sweep the axis offset to choose by "
        "eye.";
  }
}

Alignment by_opposite_rays(const Scan& scan, const Options& options, const std::stop_token& stop) {
  const auto [job, survey, column_factor] = subject_of(scan, options, stop);
  const ScanFacts stated = describe(scan, alignment_options(options));
  Alignment alignment{.axis_offset_px = stated.axis_offset_px->value,
                      .tilt_deg = stated.tilt_deg->value};
  const Orbit orbit(job.geometry, half_fan_rad(job.geometry));
  if (orbit.directions(1).empty() || job.geometry.columns < 16) {
    alignment.doubt =
        "The scan measures too few rays from both sides: that takes half a turn, 8 views and 16 "
        "columns. Sweep the axis offset to choose by eye.";
    return alignment;
  }

  const SmallViews fine_views = read_small_views(job, survey, orbit.views(), column_factor, stop);
  const SmallViews coarse_views =
      shrunk(fine_views, std::max(1, fine_views.columns / coarse_columns));
  const OppositeRays fine(job, orbit, fine_views);
  const OppositeRays coarse(job, orbit, coarse_views);
  const auto candidate = [&](bool reversed) {
    const RoughPose rough = search_pose(coarse, reversed, stop);
    const FittedPose near = fit_pose(coarse, rough.pose, coarse_directions, stop);
    FittedPose fit = fit_pose(fine, near.pose, fine_directions, stop);
    // A round outline's jagged pixels seem to show a tilt; the smoother copies are not fooled.
    if (std::isinf(near.tilt_error_deg)) fit.tilt_error_deg = near.tilt_error_deg;
    return Candidate{std::move(fit), rough.rival};
  };
  Candidate best = candidate(false);
  // A parallel beam that turns the other way gives a mirror image that is just as consistent.
  if (job.geometry.beam == Beam::cone) {
    Candidate other = candidate(true);
    const double against = direction_confidence(other, best);
    alignment.direction_confidence = std::max(against, direction_confidence(best, other));
    if (against >= least_trusted_confidence) best = std::move(other);
  }

  judge(alignment, best, column_factor);
  const FittedPose& fit = best.fit;
  // Nothing is known of the direction where the axis itself is in doubt.
  alignment.direction_confidence =
      rounded(std::min(alignment.direction_confidence, alignment.confidence));
  alignment.reversed = fit.pose.reversed && alignment.direction_known();
  if (!std::isfinite(fit.offset_error_px)) return alignment;
  alignment.offset_error_px = fit.offset_error_px;
  alignment.offset_px_per_deg = fit.offset_px_per_deg;
  double offset_px = job.facts.axis_offset_px->value + fit.pose.offset_px;
  if (alignment.trusted() && fit.tilt_error_deg <= largest_tilt_error_deg) {
    alignment.tilt_error_deg = fit.tilt_error_deg;
    alignment.tilt_deg = rounded(alignment.tilt_deg + fit.pose.tilt_deg);
  } else {
    offset_px -= fit.offset_px_per_deg * fit.pose.tilt_deg;
  }
  alignment.axis_offset_px = rounded(offset_px);
  return alignment;
}

/// A curved detector is flattened about the offset that is assumed, so a second round does better.
Alignment of_circle(const Scan& scan, Options options, const std::stop_token& stop) {
  Alignment first = by_opposite_rays(scan, options, stop);
  if (!describe(scan, options).detector_radius_mm || !first.trusted()) return first;
  options.axis_offset_px.value = first.axis_offset_px;
  return by_opposite_rays(scan, options, stop);
}

Alignment of_unknown_arc(const Scan& scan, const Options& options, const Options& speck,
                         const std::stop_token& stop) {
  Options every_view = speck;
  every_view.edit<Reduction>().skipped_views.clear();
  const Job plain = make_job(scan, every_view);
  const Survey survey = survey_scan(plain, stop);
  const ArcFit fit = fit_arc(with_estimates(scan, plain, survey), survey, stop);
  // Near a full turn, the look for a repeated view is the surer test.
  const double slack_deg = std::max(2.0, 1.5 * 360 / plain.facts.views->value);
  if (fit.arc_deg &&
      (options.estimates_arc || std::abs(std::abs(*fit.arc_deg) - 360) >= slack_deg)) {
    Options fitted = options;
    fitted.arc_deg = fit.arc_deg;
    Alignment alignment = of_circle(scan, fitted, stop);
    alignment.arc_deg = std::exchange(alignment.reversed, false) ? -*fit.arc_deg : *fit.arc_deg;
    alignment.source_to_detector_mm = fit.source_to_detector_mm;
    if (alignment.trusted()) return alignment;
  }
  Alignment alignment = of_circle(scan, options, stop);
  if (options.estimates_arc) {
    // A false arc may fit better the wrong way round.
    alignment.reversed = false;
    alignment.direction_confidence = 0;
  }
  return alignment;
}

Alignment with_central_row(const Scan& scan, const Options& options, Alignment alignment,
                           const std::stop_token& stop) {
  Options speck = aligned(options, alignment);
  speck.size = {1, 1, 1};
  const Job plain = make_job(scan, speck);
  const Survey survey = survey_scan(plain, stop);
  alignment.central_row_px = find_central_row(with_estimates(scan, plain, survey), survey, stop);
  if (!alignment.central_row_px) return alignment;
  const auto [width_mm, height_mm] = nearest_circular_scan(plain.geometry).pixel_mm;
  const double lower_px =
      (*alignment.central_row_px - plain.facts.central_row_px->value) * height_mm / width_mm;
  alignment.axis_offset_px =
      rounded(alignment.axis_offset_px + lower_px * std::tan(radians(alignment.tilt_deg)));
  alignment.offset_px_per_deg += radians(lower_px);
  return alignment;
}

/// The circle that shows its axis best stands in for any that does not.
Alignment of_circles(const Scan& scan, const Options& options, const Job& job,
                     const std::stop_token& stop) {
  std::vector<Alignment> each;
  each.reserve(job.coverage.circles.size());
  for (std::size_t circle = 0; circle < job.coverage.circles.size(); ++circle)
    each.push_back(of_circle(scan, with_one_circle(options, job, circle), stop));
  Alignment whole = std::ranges::max(each, {}, &Alignment::confidence);
  const auto offset_of = [best = whole](const Alignment& one) {
    return one.trusted() ? one.offset_at_tilt(best.tilt_deg) : best.axis_offset_px;
  };
  whole.axis_offset_px = offset_of(each.front());
  for (const Alignment& one : each | std::views::drop(1))
    whole.circle_offsets_px.push_back(rounded(offset_of(one) - whole.axis_offset_px));
  return whole;
}

Alignment by_focus(const Scan& scan, const Options& options, const ScanFacts& stated,
                   const std::stop_token& stop) {
  const Job plain = make_job(scan, options);
  const Survey survey = survey_scan(plain, stop);
  const Job job = with_estimates(scan, plain, survey);
  const FocusFit fit = best_focus(job, survey, 512, stop);
  Alignment alignment{.axis_offset_px = stated.axis_offset_px->value,
                      .tilt_deg = stated.tilt_deg->value};
  alignment.confidence =
      rounded(rising(fit.prominence, 0.05, 0.3) *
              rising(fit.coherence, 0.005, job.coverage.relay ? 0.3 : 0.03) /
              (1 + std::pow(fit.offset_error_px / (0.005 * job.geometry.columns + 0.5), 2)));
  if (!alignment.trusted()) {
    alignment.doubt =
        "No axis offset makes the slices sharper than the others do. Check the arc, the distances "
        "and the rise or lean; or the object shows too little detail.";
    return alignment;
  }
  alignment.axis_offset_px = rounded(job.facts.axis_offset_px->value + fit.pose.offset_px);
  alignment.offset_error_px = fit.offset_error_px;
  alignment.direction_confidence = rounded(std::min(
      alignment.confidence,
      rising(std::max(fit.reversing_gain, 1 / std::max(fit.reversing_gain, 0.1)), 1.01, 1.05)));
  alignment.reversed = fit.pose.reversed && alignment.direction_known();
  if (fit.pose.falling && stated.helix_rise_mm)
    alignment.helix_rise_mm = -stated.helix_rise_mm->value;
  if (job.coverage.path == Path::helix && job.geometry.beam == Beam::cone &&
      !alignment.direction_known()) {
    // Details would tell the directions apart, so it is only outlines that have met.
    alignment.confidence = std::min(alignment.confidence, 0.8 * least_trusted_confidence);
    alignment.doubt =
        "The helix fits as well turned either way, so its offset rests on outlines alone. Check "
        "the signs of the arc and the rise, and sweep the axis offset.";
    return alignment;
  }

  if (job.coverage.path == Path::laminography && stated.axis_lean_deg && fit.angle_error_deg <= 1) {
    alignment.axis_lean_deg = rounded(stated.axis_lean_deg->value + fit.pose.angle_deg);
    if (fit.slant_change_deg != 0)
      alignment.slant_deg = rounded(stated.slant_deg->value + fit.slant_change_deg);
  } else if (job.coverage.path == Path::helix && fit.angle_error_deg <= largest_tilt_error_deg) {
    alignment.tilt_error_deg = fit.angle_error_deg;
    alignment.tilt_deg = rounded(alignment.tilt_deg + fit.pose.angle_deg);
  }
  return alignment;
}

}  // namespace

double Alignment::offset_at_tilt(double other_tilt_deg) const {
  return rounded(axis_offset_px + offset_px_per_deg * (other_tilt_deg - tilt_deg));
}

Options alignment_options(const Options& options) {
  Options kept{.input_kind = options.input_kind,
               .i0 = options.i0,
               .beam = options.beam,
               .source_to_axis_mm = options.source_to_axis_mm,
               .source_to_detector_mm = options.source_to_detector_mm,
               .pixel_mm = options.pixel_mm,
               .arc_deg = options.arc_deg,
               .estimates_arc = options.estimates_arc,
               .rotation_axis = options.rotation_axis,
               .central_row_px = options.central_row_px,
               .slant_deg = options.slant_deg,
               .axis_lean_deg = options.axis_lean_deg,
               .helix_rise_mm = options.helix_rise_mm,
               .detector_radius_mm = options.detector_radius_mm,
               .circles = options.circles,
               .circle_step_mm = options.circle_step_mm};
  const auto& reduction = options.of<Reduction>();
  kept.edit<Reduction>() = {.crop_px = reduction.crop_px, .skipped_views = reduction.skipped_views};
  return kept;
}

Alignment estimate_alignment(const Scan& scan, const Options& options,
                             const std::stop_token& stop) {
  const Options own = alignment_options(options);
  Options speck = own;
  speck.size = {1, 1, 1};
  const ScanFacts stated = describe(scan, own);
  if (stated.path && !turns_about_axis(stated.path->value)) {
    return {.axis_offset_px = stated.axis_offset_px->value,
            .doubt =
                "The scan's views do not rotate about an axis, so there is none to find. Sweep the "
                "axis offset to choose by eye."};
  }
  speck.axis_offset_px.value = middle_offset_px(scan, own);
  const Job job = make_job(scan, speck);
  if (can_focus(job)) return by_focus(scan, speck, stated, stop);
  if (job.coverage.path == Path::circles) return of_circles(scan, own, job, stop);
  const Alignment alignment = own.estimates_arc || assumes_full_turn(scan, stated)
                                  ? of_unknown_arc(scan, own, speck, stop)
                                  : of_circle(scan, own, stop);
  const bool row_is_open = stated.central_row_px->from == Provenance::assumed;
  return row_is_open && alignment.trusted() ? with_central_row(scan, own, alignment, stop)
                                            : alignment;
}

Options aligned(Options options, const Alignment& alignment) {
  options.estimates_arc = false;
  if (alignment.arc_deg) options.arc_deg = alignment.arc_deg;
  if (alignment.central_row_px) options.central_row_px = alignment.central_row_px;
  if (alignment.axis_lean_deg) options.axis_lean_deg = alignment.axis_lean_deg;
  if (alignment.slant_deg) options.slant_deg = alignment.slant_deg;
  if (alignment.helix_rise_mm) options.helix_rise_mm = alignment.helix_rise_mm;
  if (!alignment.circle_offsets_px.empty()) options.circle_offsets_px = alignment.circle_offsets_px;
  if (alignment.tilt_error_deg) options.tilt_deg = {.value = alignment.tilt_deg};
  if (alignment.offset_error_px) {
    const double tilt_deg = options.tilt_deg.value.value_or(alignment.tilt_deg);
    options.axis_offset_px = {.value = alignment.offset_at_tilt(tilt_deg)};
  }
  if (!alignment.direction_known()) return options;
  if (alignment.reversed && options.arc_deg) options.arc_deg = -*options.arc_deg;
  options.direction =
      alignment.reversed && !options.arc_deg ? Direction::reversed : Direction::given;
  return options;
}

Notes arc_notes(const Options& options, const Alignment& alignment) {
  if (options.estimates_arc && !alignment.arc_deg) {
    return {{Severity::warning, "arc-unknown",
             "The projections do not show the arc, so it stays as it was. It takes a circle of "
             "185° to 430°, and detail off the axis near the central row. Set the arc by hand."}};
  }
  if (!alignment.source_to_detector_mm) return {};
  return {{Severity::warning, "cone-doubt",
           fmt::format("The projections fit a distance of {:.3g} mm from source to detector "
                       "clearly better. Check both distances and the pixel pitch.",
                       *alignment.source_to_detector_mm)}};
}

std::string alignment_text(const Alignment& alignment) {
  if (!alignment.offset_error_px) return "The axis could not be found.";
  const char* direction = alignment.reversed ? "reversed" : "as given";
  const std::string angle =
      alignment.axis_lean_deg    ? fmt::format("lean {:.2f}°", *alignment.axis_lean_deg)
      : alignment.tilt_error_deg ? fmt::format("tilt {:.2f}°", alignment.tilt_deg)
                                 : "tilt not measurable";
  return (alignment.arc_deg ? fmt::format("Arc {:g}°. ", *alignment.arc_deg) : "") +
         fmt::format("Axis offset {:.2f} px, {}, direction {}.{}", alignment.axis_offset_px, angle,
                     alignment.direction_known() ? direction : "not measurable",
                     alignment.helix_rise_mm ? " The helix rises the other way." : "") +
         (alignment.central_row_px
              ? fmt::format(" The central ray meets row {:g}.", *alignment.central_row_px)
              : "");
}

}  // namespace feldspar
