#include "recon/preprocess/intensity.h"

#include <fmt/format.h>

#include <limits>

#include "recon/base/error.h"
#include "recon/preprocess/row_kernels.h"
#include "recon/scan/source_filter.h"

namespace feldspar {
namespace {

/// Returns false if it had to do more than measure_row().
template <typename Pixel>
bool integrate_row(const IntensityModel& model, const Pixel* stored, int view, int row,
                   float* integrals) {
  if (measure_row(model, stored, row, integrals) && !model.corrections.any) return true;
  const std::size_t first = static_cast<std::size_t>(row) * model.columns;
  for (int column = 0; column < model.columns; ++column) {
    float& value = integrals[column];
    if (!is_usable(value)) value = line_integral(model, stored, column, row);
    if (model.corrections.any) value = corrected(model.corrections, value, view, first + column);
  }
  return false;
}

void integrate_in_place(const IntensityModel& model, int view, int row, float* values) {
  const ThreadBuffer line(sizeof(float) * model.columns);
  if (!integrate_row(model, values, view, row, line.floats().data()) || model.take_logarithm)
    std::ranges::copy(line.floats(), values);
}

}  // namespace

Intensity::Intensity(const Job& job, const Survey& survey)
    : corrections_(job.corrections ? job.corrections : std::make_shared<CorrectionTables>()) {
  const InputKind kind = job.facts.input_kind->value;
  model_.columns = job.geometry.columns;
  model_.rows = job.geometry.rows;
  model_.take_logarithm = kind != InputKind::line_integrals && !corrections_->applied_by_source;
  if (!model_.take_logarithm) return;

  const bool counts = kind == InputKind::counts;
  const bool has_flat = counts && !survey.flat.empty();
  const double open_beam = job.facts.i0 ? job.facts.i0->value : counts ? survey.air_level : 1;
  // Whole counts cannot be fainter than 1; other data is given the range of a 17-bit detector.
  const bool whole_counts = job.projections->layout().full_scale > 0;
  model_.least_signal = whole_counts ? 1 : static_cast<float>(1e-5 * open_beam);
  model_.uniform_gain = static_cast<float>(1 / open_beam);
  if (counts) dark_ = repaired(survey.dark, corrections_->repairs).pixels;
  if (!has_flat && dark_.empty()) return;
  const Image flat = repaired(survey.flat, corrections_->repairs);

  gain_.resize(static_cast<std::size_t>(job.geometry.columns) * job.geometry.rows);
  std::size_t dead = 0;
  for (std::size_t pixel = 0; pixel < gain_.size(); ++pixel) {
    const double signal =
        (has_flat ? flat.pixels[pixel] : open_beam) - (dark_.empty() ? 0 : dark_[pixel]);
    const bool responds = signal > model_.least_signal;
    gain_[pixel] =
        responds ? static_cast<float>(1 / signal) : std::numeric_limits<float>::quiet_NaN();
    dead += responds ? 0 : 1;
  }
  if (dead > gain_.size() / 10 * 9) {
    throw input_error(fmt::format("{}: the open beam is no brighter than the dark field.",
                                  (has_flat ? job.flats : job.darks)->name(0)),
                      "Check that flat and dark fields have not been swapped, and the I0.");
  }
}

IntensityModel Intensity::model() const {
  IntensityModel model = model_;
  model.dark = dark_.empty() ? nullptr : dark_.data();
  model.gain = gain_.empty() ? nullptr : gain_.data();
  model.corrections = corrections_->pointers();
  return model;
}

void Intensity::to_line_integrals(std::span<float> rows, int view, int first_row) const {
  const IntensityModel tables = model();
  for (int row = first_row; !rows.empty(); ++row, rows = rows.subspan(tables.columns))
    integrate_in_place(tables, view, row, rows.data());
}

Image Intensity::line_integrals(Image image, int view, int first_row) const {
  to_line_integrals(image.pixels, view, first_row);
  return image;
}

Image Intensity::read_chosen_rows(const ProjectionSource& source, int view,
                                  std::span<const int> rows) const {
  const IntensityModel tables = model();
  Image image = feldspar::read_chosen_rows(source, view, rows);
  for (std::size_t i = 0; i < rows.size(); ++i)
    integrate_in_place(tables, view, rows[i], &image.pixels[i * image.columns]);
  return image;
}

IntegralRows::IntegralRows(const Intensity& intensity, const ProjectionSource& source, int view,
                           RowRange rows)
    : model_(intensity.model()),
      layout_(source.layout()),
      view_(view),
      first_row_(rows.first),
      stored_(layout_.row_bytes() * rows.count) {
  source.read(view, rows, stored_.bytes());
}

void IntegralRows::get(int row, float* integrals) const {
  with_pixels(layout_.type, stored_.bytes().subspan((row - first_row_) * layout_.row_bytes()),
              [&](auto pixels) { integrate_row(model_, pixels.data(), view_, row, integrals); });
}

Image line_integrals(const Job& job, const Survey& survey, int view) {
  return Intensity(job, survey).line_integrals(read_image(*job.projections, view), view);
}

}  // namespace feldspar
