#include "recon/check/self_check.h"

#include "recon/check/focus_search.h"
#include "recon/check/movement.h"
#include "recon/check/scan_faults.h"
#include "recon/check/view_order.h"
#include "recon/methods/method.h"

namespace feldspar {

namespace {

/// Beam hardening and noise stay well below this, as both sides are compared in wide bins.
constexpr double most_residual = 0.2;

struct KnownDoubt {
  std::string_view note_id;
  const char* cause;
  const char* advice;
};

constexpr auto known_doubts = std::to_array<KnownDoubt>({
    {"absurd-fan", "distances", "Give the distances and the pixel pitch in mm."},
    {"seams-doubt", "distances", "Check the step between the circles, and their order."},
    {"free-path", "iterations", "Use an iterative method."},
    {"references", "references",
     "Check the flat and dark fields, and the open-beam level and its drift."},
    {"input-kind-doubt", "references", "Check what the pixel values are."},
    {"exposure", "references", "Level the views, or leave out those that are wrongly exposed."},
    {"limited-angle", "missing views", "Scan the missing angles, or try --method sart with --tv."},
    {"few-views", "missing views", "Take more views, or try --method sart with --tv."},
    {"numbering-gap", "missing views", "Restore the missing images, or give each view its angle."},
    {"blank-views", "missing views", "Leave out the blank views."},
    {"repeated-views", "missing views", "Leave out the repeated views."},
    {"truncation", "truncation",
     "If the object is wider than the field, trust only the shapes and not the values; if not, "
     "give a flat field."},
});

bool warns_of(const Notes& notes, std::string_view id) {
  return std::ranges::any_of(
      notes, [&](const Note& note) { return note.id == id && note.severity == Severity::warning; });
}

Job first_circle(Job job) {
  if (job.coverage.circles.empty()) return job;
  job.coverage = Coverage(job.coverage.circles.front());
  job.geometry.views.resize(job.coverage.view_share_rad.size());
  const double height = height_mm(job.geometry.beam, job.geometry.views.front());
  job.coverage.field_bottom_mm += height;
  job.coverage.field_top_mm += height;
  return job;
}

std::optional<Doubt> end_to_end_movement(const Job& job, const Survey& survey) {
  const auto moved = movement_px(job, survey);
  if (!moved || std::hypot((*moved)[0], (*moved)[1]) < 2) return std::nullopt;
  return Doubt{"movement", movement_note(job, survey)->message};
}

}  // namespace

SelfChecker::SelfChecker(const Job& job, const Survey& survey, VolumeSink& sink,
                         const std::stop_token& stop)
    : whole_job_(job),
      job_(first_circle(job)),
      survey_(survey),
      warnings_(view_warnings(job, stop)),
      outline_(outline_of(job, survey)),
      sinograms_(job_.coverage.path == Path::circle ? empty_sinograms(job_, outline_)
                                                    : Sinograms{}),
      tap_(sink, job_, sinograms_, outline_.reach_mm) {}

void SelfChecker::test_geometry(const std::stop_token& stop) {
  const bool on_circle = job_.coverage.path == Path::circle;
  if (on_circle) read_rays(sinograms_, job_, survey_, stop);
  // With images lost, blank or doubled, some false geometry always fits better than the true one.
  if (warns_of(job_.notes, "numbering-gap") || warns_of(warnings_, "blank-views") ||
      warns_of(warnings_, "repeated-views"))
    return;
  geometry_ =
      on_circle ? check_geometry_fit(job_, sinograms_, stop) : check_focus(job_, survey_, stop);
  // Other faulty views spoil only these tests, and are named already.
  if (!warnings_.empty() || !on_circle) return;
  if (const auto order = order_doubt(job_, sinograms_))
    geometry_.doubts.insert(geometry_.doubts.begin(), *order);
  if (!geometry_.doubts.empty()) return;
  std::optional<Doubt> doubt = end_to_end_movement(whole_job_, survey_);
  if (!doubt && geometry_.unexplained) {
    doubt = {"movement",
             "Opposite rays disagree far more than noise explains, and no other axis, arc or "
             "direction corrects that. Try --axis-offset auto with --tilt auto, and check the flat "
             "field, that the object stayed still and that the stage turned evenly."};
  }
  if (!doubt) doubt = open_turn_doubt(job_, sinograms_);
  if (doubt) geometry_.doubts.push_back(*doubt);
}

SelfCheck SelfChecker::verdict() const {
  SelfCheck check{.result = "ok", .opposite_misfit = geometry_.misfit, .residual = tap_.residual()};
  const auto add = [&](const Doubt& doubt) {
    if (std::ranges::count(check.causes, doubt.cause) > 0) return;
    check.result = "doubtful";
    check.causes.push_back(doubt.cause);
    check.advice += (check.advice.empty() ? "" : " ") + doubt.advice;
  };
  std::ranges::for_each(geometry_.doubts, add);
  for (const KnownDoubt& known : known_doubts) {
    if (warns_of(job_.notes, known.note_id) || warns_of(warnings_, known.note_id))
      add({known.cause, known.advice});
  }
  // A band that grazes the object is mostly noise and partial volume.
  const float in_band = std::transform_reduce(
      sinograms_.rays.begin(), sinograms_.rays.end(), 0.0F,
      [](float a, float b) { return std::fmax(a, b); },
      [](const Sinograms::Rays& rays) { return rays[0]; });
  // So is the band through a speck.
  const auto in_shadow = std::ranges::count_if(
      sinograms_.rays, [&](const Sinograms::Rays& rays) { return rays[0] > 0.5 * in_band; });
  if (in_shadow < 8 * std::ssize(sinograms_.views)) return check;
  if (!check.causes.empty() || !check.residual || *check.residual <= most_residual ||
      in_band < 0.4 * outline_.peak)
    return check;
  const bool iterative = !method_of(job_.options).in_slabs;
  add({iterative ? "iterations" : "references",
       fmt::format("The volume's own projections differ from the measured ones by {:.0f}%. {}",
                   100 * *check.residual,
                   iterative ? "Try more iterations."
                             : "Check the flat and dark fields, and then the geometry.")});
  return check;
}

Note self_check_note(const SelfCheck& check) {
  if (!check.causes.empty())
    return {
        Severity::warning, "self-check",
        fmt::format("Self-check: doubtful ({}). {}", fmt::join(check.causes, ", "), check.advice)};
  return {
      Severity::info, "self-check",
      check.opposite_misfit
          ? "Self-check: ok. No nearby geometry fits the projections clearly better."
          : "Self-check: ok, but too few rays were measured from both ends to test the geometry."};
}

}  // namespace feldspar
