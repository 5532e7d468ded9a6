#include "recon/preprocess/survey.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "recon/base/error.h"
#include "recon/base/parallel.h"
#include "recon/base/statistics.h"

namespace feldspar {
namespace {

Image mean_image(const ProjectionSource* source, const std::stop_token& stop) {
  if (source == nullptr) return {};
  const int count = source->layout().views;
  Image mean = read_image(*source, 0);
  for (int view = 1; view < count; ++view) {
    throw_if_stopped(stop);
    const Image image = read_image(*source, view);
    std::ranges::transform(mean.pixels, image.pixels, mean.pixels.begin(), std::plus{});
  }
  for (float& pixel : mean.pixels) pixel /= static_cast<float>(count);
  return mean;
}

/// Block means, about 48 across: the scene without its noise. Blocks with a NaN count as 0.
Image thumbnail(const Image& image) {
  const int width = std::max(1, image.columns / 48);
  const int height = std::min(width, image.rows);
  Image small{.columns = image.columns / width, .rows = image.rows / height};
  small.pixels.resize(static_cast<std::size_t>(small.columns) * small.rows);
  for (int row = 0; row < small.rows * height; ++row) {
    float* sums = &small.pixels[static_cast<std::size_t>(row / height) * small.columns];
    for (int block = 0; block < small.columns; ++block) {
      float sum = 0;
      for (int i = 0; i < width; ++i) sum += image.at(block * width + i, row);
      sums[block] += sum;
    }
  }
  for (float& sum : small.pixels) {
    sum = std::isfinite(sum) ? sum / static_cast<float>(width * height) : 0;
  }
  return small;
}

/// Air is the bright cluster: the middle of the values within 10% of the brightest.
double air_level(std::vector<float> values) {
  const double bright = quantile(values, 0.99);
  std::erase_if(values, [&](float value) { return value < bright - 0.1 * std::abs(bright); });
  return quantile(values, 0.5);
}

double distance(const Image& a, const Image& b) {
  double sum = 0;
  for (std::size_t i = 0; i < a.pixels.size(); ++i) sum += std::pow(a.pixels[i] - b.pixels[i], 2);
  return std::sqrt(sum);
}

/// The first two, the last two, and a few between.
std::vector<int> sampled_views(int views) {
  std::set<int> chosen{std::min(1, views - 1), std::max(0, views - 2), views - 1};
  for (int fifth = 0; fifth < 5; ++fifth) chosen.insert(views * fifth / 5);
  return {chosen.begin(), chosen.end()};
}

void warn_of_wrong_kind(const Job& job, const Survey& survey, Notes& notes) {
  const auto warn = [&](std::string_view look, std::string_view kind) {
    notes.push_back({Severity::warning, "input-kind-doubt",
                     fmt::format("The pixel values ({:.4g} to {:.4g}) look like {}. If they are, "
                                 "set --input-kind {}.",
                                 survey.lowest, survey.highest, look, kind)});
  };
  const double range = survey.highest - survey.lowest;
  const bool bright_edges = survey.edge_level > survey.highest - 0.25 * range;
  const bool dark_edges = survey.edge_level < survey.lowest + 0.02 * range;
  if (job.facts.input_kind->value != InputKind::line_integrals) {
    if (dark_edges && !job.flats) warn("line integrals, as air is dark", "line-integrals");
  } else if (survey.highest > 50) {
    warn("counts", "counts");
  } else if (bright_edges) {
    warn("transmission, as air is bright", "transmission");
  }
}

}  // namespace

Survey survey_scan(const Job& job, const std::stop_token& stop) {
  Survey survey{.flat = mean_image(job.flats.get(), stop),
                .late_flat = mean_image(job.late_flats.get(), stop),
                .dark = mean_image(job.darks.get(), stop)};
  const std::vector<int> views = sampled_views(job.projections->layout().views);
  std::vector<Image> samples(views.size());
  parallel_for(std::ssize(views), [&](std::int64_t i) {
    throw_if_stopped(stop);
    samples[i] = thumbnail(read_image(*job.projections, views[i]));
  });

  std::vector<float> values;
  std::vector<float> edges;
  for (const Image& sample : samples) {
    values.insert(values.end(), sample.pixels.begin(), sample.pixels.end());
    for (int row = 0; row < sample.rows; ++row) {
      edges.insert(edges.end(), {sample.at(0, row), sample.at(sample.columns - 1, row)});
    }
  }
  survey.lowest = std::ranges::min(values);
  survey.highest = std::ranges::max(values);
  survey.edge_level = quantile(edges, 0.5);
  survey.air_level = air_level(values);
  if (samples.size() >= 8) {
    const double step = std::min(distance(samples[0], samples[1]),
                                 distance(samples[samples.size() - 2], samples.back()));
    survey.last_view_repeats_first = distance(samples.front(), samples.back()) < 0.5 * step;
  }
  return survey;
}

Job with_estimates(const Scan& scan, const Job& job, const Survey& survey) {
  Options options = job.options;
  Notes notes;
  warn_of_wrong_kind(job, survey, notes);

  const bool estimate_i0 =
      job.facts.input_kind->value == InputKind::counts && !job.flats && !job.facts.i0;
  if (estimate_i0) {
    if (!(survey.air_level > 0)) {
      throw input_error(scan.path + ": the images are black, so they hold no counts.",
                        "Check the images, or set --input-kind.");
    }
    options.i0 = {.value = survey.air_level};
    notes.push_back({Severity::info, "estimated-i0",
                     fmt::format("The open-beam level is estimated at {:.6g}, from the brightest "
                                 "parts of the images.",
                                 survey.air_level)});
  }

  const double views = job.facts.views->value;
  const double closed_arc = 360 * views / std::max(1.0, views - 1);
  const bool estimate_arc = survey.last_view_repeats_first && assumes_full_turn(scan, job.facts);
  if (estimate_arc) options.arc_deg = closed_arc;
  if (survey.last_view_repeats_first && std::abs(options.arc_deg.value_or(0)) == 360) {
    notes.push_back({Severity::warning, "repeated-view",
                     fmt::format("The last image looks like a repeat of the first, but an arc "
                                 "excludes its end. If it is a repeat, set --arc {:.8g}.",
                                 std::copysign(closed_arc, *options.arc_deg))});
  }

  Job result = options == job.options ? job : make_job(scan, options);
  if (estimate_i0) result.facts.i0->from = Provenance::estimated;
  if (estimate_arc) result.facts.angles_deg->from = Provenance::estimated;
  result.notes.insert(result.notes.end(), notes.begin(), notes.end());
  return result;
}

}  // namespace feldspar
