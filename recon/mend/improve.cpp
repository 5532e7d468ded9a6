#include "recon/mend/improve.h"

#include <fmt/ranges.h>

#include <ranges>

#include "recon/align/evening.h"
#include "recon/align/trial_slices.h"
#include "recon/catalogue/option_table.h"
#include "recon/volume/slicing.h"

namespace feldspar {
namespace {

/// How a candidate shows that it helps.
enum class Proof {
  aligned,  ///< Opposite rays agree clearly better. A mirrored or shaken slice may be no less calm.
  calmer,   ///< Fewer streaks, rings and doubled edges in the slices.
  calmer_there,  ///< The same, in the few slices that it changes.
  more_even,     ///< Less cupping.
  own,           ///< Its estimate has a test of its own, and gives nothing where that fails.
};

struct Remedy {
  const char* name;
  std::vector<std::pair<std::string_view, OptionValue>> settings;
  Proof proof;
};

std::vector<Remedy> remedies_for(const Scan& scan, const Job& job) {
  std::vector<Remedy> all{
      {"Alignment", {{"axis-offset", "auto"}, {"tilt", "auto"}}, Proof::aligned},
      {"Bad pixels", {{"bad-pixels", true}}, Proof::calmer_there},
      {"Zingers", {{"zingers", "20"}}, Proof::calmer},
      {"Intensity drift", {{"drift", true}}, Proof::calmer},
      {"Motion", {{"motion", "auto"}}, Proof::own},
      {"Rings", {{"rings", "3"}}, Proof::calmer},
      {"Wide rings", {{"wide-rings", true}}, Proof::calmer},
      {"Extended rows", {{"extend-rows", true}}, Proof::more_even},
      {"Metal", {{"metal", "auto"}}, Proof::calmer},
      {"Beam hardening", {{"beam-hardening", "auto"}}, Proof::more_even},
      {"Scatter", {{"scatter-kernel", "auto"}}, Proof::more_even}};
  if (!assumes_full_turn(scan, job.facts)) all.front().settings.emplace_back("direction", "auto");
  std::erase_if(all, [&](const Remedy& remedy) {
    const OptionSpec& spec = *find_option(remedy.settings.front().first);
    return (spec.group != "geometry" && !is_usual(job.options, spec)) ||
           (spec.name == "extend-rows" && job.object_radius_mm == 0) ||
           (spec.name == "wide-rings" && job.coverage.path != Path::circle) ||
           (!has_true_values(job) &&
            (remedy.proof == Proof::more_even || spec.name == "motion" || spec.name == "metal"));
  });
  return all;
}

struct Look {
  std::shared_ptr<const Volume> middle;
  /// The mean root of the gradient, which many faint edges raise more than one strong one does. A
  /// change of scale leaves it as it is.
  double unrest = 0;
  std::optional<double> uneven;
  double level = 0;  ///< The main material's value.
};

/// Where the pixel that differs most between two jobs shows, as a share of the grid's height.
double height_of_change(const Job& before, const Job& after) {
  const Image one = read_image(*before.projections, 0), other = read_image(*after.projections, 0);
  const auto most = static_cast<int>(std::ranges::max(
      std::views::iota(std::size_t{0}, std::min(one.pixels.size(), other.pixels.size())), {},
      [&](std::size_t at) { return std::abs(one.pixels[at] - other.pixels[at]); }));
  const auto [row, column] = std::div(most, one.columns);
  const View& view = before.geometry.views.front();
  const Vec3 pixel = pixel_position(before.geometry, view, column, row);
  const Grid grid = kernel_grid(before);
  const double z = nearest_to_axis(pixel, ray_to(before.geometry.beam, view, pixel)).z;
  return std::clamp((z - grid.origin.z) / (grid.spacing.z * std::max(1.0, grid.size[2] - 1.0)), 0.0,
                    1.0);
}

/// `shown` is the height of the third slice.
Look look_at(const Scan& scan, Options options, const Job& first, const Bench& bench,
             double shown = 0.5) {
  options.method = "fdk";
  const Index3 size = kernel_grid(first).size;
  Look look;
  double roots = 0, mass = 1e-30, count = 0;
  for (const double height : {0.3, 0.7, shown}) {
    set_grid(options,
             grid_of(first.grid, output_box(first, {{0, 0, std::llround(height * (size[2] - 1))},
                                                    {size[0], size[1], 1}})));
    look.middle = bench.reconstruct(scan, options);
    const Image slice = slice_image(*look.middle, first.frame), smooth = smoothed(slice, 1);
    for (int row = 1; row + 1 < slice.rows; ++row) {
      for (int column = 1; column + 1 < slice.columns; ++column) {
        if (slice.at(column, row) == 0) continue;
        roots += std::sqrt(std::hypot(smooth.at(column + 1, row) - smooth.at(column - 1, row),
                                      smooth.at(column, row + 1) - smooth.at(column, row - 1)));
        mass += smooth.at(column, row);
        ++count;
      }
    }
    const int factor = 1 + slice.columns / 256;
    look.uneven = unevenness(block_means(slice, {factor, std::min(factor, slice.rows)}));
    look.level = main_value(smooth.pixels);
  }
  look.unrest = roots / std::sqrt(std::abs(mass) * std::max(count, 1.0));
  return look;
}

/// An estimate that found nothing leaves a 0, or nothing, in place of its `auto`.
bool changes_anything(const Options& before, const Options& after) {
  return std::ranges::any_of(option_table(), [&](const OptionSpec& spec) {
    return spec.get(before) != spec.get(after) &&
           !(spec.group == "corrections" && option_text(after, spec) == "0");
  });
}

void judge_alignment(Attempt& attempt, const Job& before, const Job& after) {
  const auto change = [&](const auto member) {
    return std::abs((after.facts.*member)->value - (before.facts.*member)->value);
  };
  const double moved_px = change(&ScanFacts::axis_offset_px) +
                          radians(change(&ScanFacts::tilt_deg)) * before.geometry.rows / 2;
  const bool turned =
      std::abs(arc_deg(after.facts).value_or(0) - arc_deg(before.facts).value_or(0)) > 1;
  const bool doubted = std::ranges::count(after.notes, "alignment-doubt", &Note::id) > 0;
  const bool other_row = change(&ScanFacts::central_row_px) > 0.5;
  if (doubted || (!turned && !other_row && moved_px < 0.3)) return;
  attempt.kept = true;
  attempt.finding = fmt::format("opposite rays agree once the axis moves by {:.1f} pixels{}{}",
                                moved_px, turned ? " and the arc or its direction changes" : "",
                                other_row ? fmt::format(", with the central ray on row {:g}",
                                                        after.facts.central_row_px->value)
                                          : "");
}

void judge(Attempt& attempt, Proof proof, const Look& before, const Look& after) {
  const double calmer = 1 - after.unrest / before.unrest;
  if (proof != Proof::more_even) {
    attempt.kept = calmer > (proof == Proof::own ? 0 : 0.02);
    attempt.finding = fmt::format("streaks, rings and blur {} by {:.1f}%",
                                  calmer >= 0 ? "fall" : "rise", 100 * std::abs(calmer));
  } else if (after.level > usual_gain * before.level) {
    attempt.finding = fmt::format("it would raise the values by {:.0f}%, which is yours to decide",
                                  100 * (after.level / before.level - 1));
  } else if (before.uneven && after.uneven) {
    attempt.kept = *before.uneven > 0.007 && *after.uneven < 0.7 * *before.uneven;
    attempt.finding = fmt::format(
        "the main material varies by {:.1f}% instead of {:.1f}%, and its value changes by {:+.0f}%",
        100 * *after.uneven, 100 * *before.uneven, 100 * (after.level / before.level - 1));
  } else {
    attempt.finding = "the slice holds too little of one material to judge by";
  }
}

}  // namespace

Notes Improvement::notes() const {
  Notes all;
  std::vector<std::string> dropped;
  for (const Attempt& attempt : attempts) {
    if (attempt.kept) {
      all.push_back({Severity::info, "improved",
                     fmt::format("Improve keeps \"{}\": {}.", attempt.name, attempt.finding)});
    } else {
      dropped.push_back(attempt.name);
    }
  }
  all.push_back({Severity::info, "improved",
                 fmt::format("{} These are left off: {}.",
                             all.empty() ? "Improve changes nothing." : "Improve tried more.",
                             fmt::join(dropped, ", "))});
  if (dropped.empty()) all.pop_back();
  return all;
}

Improvement improve(const Scan& scan, Options options, const Bench& bench,
                    const std::function<void(const std::string&)>& told) {
  options.edit<Mending>().improve = false;
  Job job = bench.prepare(scan, options);
  Improvement result{.options = options};
  Look look = look_at(scan, job.options, job, bench);
  for (const Remedy& remedy : remedies_for(scan, job)) {
    if (told) told(remedy.name);
    Options wanted = result.options;
    for (const auto& [name, value] : remedy.settings) set_option(wanted, *find_option(name), value);
    Attempt& attempt = result.attempts.emplace_back(remedy.name, false,
                                                    "it finds nothing to correct", look.middle);
    Job tried = bench.prepare(scan, wanted);
    if (!changes_anything(job.options, tried.options)) continue;

    const bool local = remedy.proof == Proof::calmer_there;
    const double height = local ? height_of_change(job, tried) : 0.5;
    const Look before = local ? look_at(scan, job.options, job, bench, height) : look,
               after = look_at(scan, tried.options, job, bench, height);
    attempt.before = before.middle;
    attempt.after = after.middle;
    judge(attempt, remedy.proof, before, after);
    if (remedy.proof == Proof::aligned && turns_about_axis(job.coverage.path))
      judge_alignment(attempt, job, tried);
    if (!attempt.kept) continue;
    for (const OptionSpec& spec : option_table()) {
      if (spec.get(tried.options) != spec.get(job.options))
        spec.store(result.options, spec.get(tried.options));
    }
    look = tried.grid == job.grid && !local ? after : look_at(scan, tried.options, tried, bench);
    job = std::move(tried);
  }
  return result;
}

}  // namespace feldspar
