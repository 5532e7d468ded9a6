#include "recon/check/references.h"

#include "recon/base/statistics.h"
#include "recon/scan/view_check.h"

namespace feldspar {

namespace {

/// The image that differs most from the median of all, if it does by over a fifth of `scale`.
std::optional<int> odd_one(const std::vector<Image>& images,
                           const std::function<double(std::size_t)>& scale) {
  if (images.size() < 2) return std::nullopt;
  std::vector<int> odd_blocks(images.size());
  std::vector<float> values(images.size());
  const std::size_t blocks = images.front().pixels.size();
  for (std::size_t at = 0; at < blocks; ++at) {
    std::ranges::transform(images, values.begin(),
                           [&](const Image& image) { return image.pixels[at]; });
    const float usual = quantile(values, 0.5);
    for (std::size_t i = 0; i < images.size(); ++i)
      odd_blocks[i] += std::abs(values[i] - usual) > 0.2 * scale(at) ? 1 : 0;
  }
  const auto worst = std::ranges::max_element(odd_blocks);
  return *worst > 0.02 * blocks ? std::optional(static_cast<int>(worst - odd_blocks.begin()))
                                : std::nullopt;
}

/// Nothing is brighter than the open beam, so negative line integrals can only be noise.
bool flat_has_shadow(const Outline& outline) {
  double negative = 0, positive = 0;
  for (const Image& bands : outline.bands) {
    for (const float value : bands.pixels) {
      if (std::abs(value) > 0.01 + 5 * outline.noise)
        (value < 0 ? negative : positive) += std::abs(value);
    }
  }
  return negative > 0.15 * positive;
}

std::string reference_doubt(const Job& job, const Survey& survey, const Outline& outline) {
  const bool counts = job.facts.input_kind->value == InputKind::counts;
  const bool flats = counts && job.flats, darks = counts && job.darks;
  const std::vector<float>& flat = survey.flat_glimpse.bands.pixels;
  if (darks) {
    const std::vector<float>& dark = survey.dark_glimpse.bands.pixels;
    const double bright = quantile(dark, 0.9), spread = bright - quantile(dark, 0.1);
    if (bright > 0.7 * survey.air_level || spread > 0.25 * survey.air_level) {
      return fmt::format(
          "The dark field {} reaches {:.5g}, where the views' air has {:.5g}, so it was not taken "
          "with the beam off. Move it away, or name another with --dark.",
          short_name(*job.darks, 0), bright, survey.air_level);
    }
    if (const auto odd =
            odd_one(survey.dark_bands, [&](std::size_t) { return survey.air_level / 4; })) {
      return fmt::format(
          "The dark field {} is unlike the others. Move away the one that does not belong.",
          short_name(*job.darks, *odd));
    }
  }
  if (flats) {
    if (const auto odd = odd_one(survey.flat_bands, [&](std::size_t at) { return flat[at]; })) {
      return fmt::format(
          "The flat field {} is unlike the others. Move away the one that does not belong.",
          short_name(*job.flats, *odd));
    }
    if (flat_has_shadow(outline) || outline.peak < 0.002) {
      return fmt::format(
          "The flat field {} is no brighter than the views: it shows the object, is exposed less, "
          "or the images are inverted. Move it away, name another with --flat, or set --invert.",
          short_name(*job.flats, 0));
    }
  }
  const bool levelled = job.late_flats || std::ranges::count(job.notes, "drift", &Note::id) > 0;
  if (!outline.air_offset || levelled) return {};
  return fmt::format(
      "The air beside the object has {:.1f}% of the open beam's brightness, which shifts all "
      "values and adds a rim. {}",
      100 * std::exp(-*outline.air_offset),
      flats    ? "Check the flat field's exposure, or set --drift."
      : counts ? "Check --i0, or give a flat field."
               : "Check how the images were normalised, or set --drift.");
}

}  // namespace

std::optional<Note> reference_warning(const Job& job, const Survey& survey,
                                      const Outline& outline) {
  const std::string doubt = reference_doubt(job, survey, outline);
  if (doubt.empty()) return std::nullopt;
  return Note{Severity::warning, "references", doubt};
}

}  // namespace feldspar
