#include "recon/cuda/fbp/device_filter.h"

#include <algorithm>

#include "recon/preprocess/pixel_math.h"

namespace feldspar {

DeviceFilter::DeviceFilter(const PassContext& context, DeviceResources& resources)
    : resources_(resources), stack_(context.setup.stack()) {
  const int length = context.setup.layout().fft_length;
  const int rows = context.plan.fft_rows / 2;

  const auto timing = context.recorder.time(Stage::allocate);
  complex_rows_.resize(sizeof(float2) * length * rows);
  // The plan transforms all its rows, also when a batch's last piece fills only some.
  check(cudaMemsetAsync(complex_rows_.as<void>(), 0, complex_rows_.bytes(), resources.compute),
        "clearing the filter");
  upload_tables(context.setup);
  if (context.setup.detailed_profile())
    integrals_.resize(sizeof(float) * stack_.columns * 2 * rows);
}

void DeviceFilter::upload_tables(const FdkSetup& setup) {
  const auto upload = [&](const auto& table) {
    return tables_.emplace_back().assign(std::span(table), resources_.compute);
  };
  preprocessing_ = setup.preprocessing();
  preprocessing_.intensity.dark = upload(setup.intensity().dark());
  preprocessing_.intensity.gain = upload(setup.intensity().gain());
  const CorrectionTables& tables = setup.intensity().corrections();
  PixelCorrections& corrections = preprocessing_.intensity.corrections;
  corrections.views = upload(tables.views);
  corrections.flat_change = upload(tables.flat_change);
  corrections.rings = upload(tables.rings);
  corrections.polynomial = upload(tables.polynomial);
  preprocessing_.views = upload(setup.view_weights());
  preprocessing_.redundancy.weights = upload(setup.redundancy_weights());
  response_ = upload(setup.ramp());
}

void DeviceFilter::filter_in_steps(FilterPiece piece, const void* stored,
                                   const Backprojector& target) {
  TimedStream& stream = resources_.compute;
  const FftPlan& fft = *resources_.fft;
  const IntensityModel& model = preprocessing_.intensity;
  auto* integrals = integrals_.as<float>();
  const std::int64_t pixels = std::int64_t{piece.lines} * stack_.columns;
  const auto step = [&](Stage stage, const std::function<void()>& enqueue) {
    const auto value_bytes = static_cast<std::int64_t>(
        stage == Stage::flat_log ? pixel_bytes(stack_.type) : sizeof(float));
    stream.time({.stage = stage, .bytes = value_bytes * pixels, .work = pixels}, enqueue);
  };
  step(Stage::flat_log,
       [&] { launch_line_integrals(piece, model, stored, stack_.type, integrals, stream); });
  if (model.corrections.any) {
    step(Stage::pixel_corrections, [&] { launch_corrections(piece, model, integrals, stream); });
  }
  piece.first_stored_line = piece.first_line;
  step(Stage::weighting, [&] {
    launch_preprocess(piece, weighting_only(preprocessing_), integrals, PixelType::f32, stream);
  });
  step(Stage::ramp_fft, [&] { fft.forward(piece.complex_rows, stream); });
  step(Stage::ramp_response, [&] { launch_apply_response(piece, response_, stream); });
  step(Stage::ramp_fft, [&] { fft.inverse(piece.complex_rows, stream); });
  step(Stage::ramp_store, [&] { target.store(piece, stream); });
}

void DeviceFilter::filter(const void* stored, ViewRange batch, RowRange rows,
                          const Backprojector& target) {
  TimedStream& stream = resources_.compute;
  const FftPlan& fft = *resources_.fft;
  FilterPiece piece{.complex_rows = complex_rows_.as<float2>(),
                    .first_place = batch.first,
                    .sequence = target.sequence(),
                    .rows = rows,
                    .layout = preprocessing_.layout,
                    .with_hilbert = target.with_hilbert()};
  const int lines = batch.count * rows.count;
  for (; piece.first_line < lines; piece.first_line += piece.lines) {
    piece.lines = std::min((piece.with_hilbert ? 1 : 2) * fft.rows(), lines - piece.first_line);
    piece.ends_batch = piece.first_line + piece.lines == lines;
    if (integrals_.bytes() > 0) {
      filter_in_steps(piece, stored, target);
      continue;
    }
    const std::int64_t pixels = std::int64_t{piece.lines} * stack_.columns;
    const auto stored_bytes = static_cast<std::int64_t>(stack_.row_bytes()) * piece.lines;
    stream.time({.stage = Stage::preprocess, .bytes = stored_bytes, .work = pixels},
                [&] { launch_preprocess(piece, preprocessing_, stored, stack_.type, stream); });
    stream.time(
        {.stage = Stage::ramp, .bytes = pixels * std::int64_t{sizeof(float)}, .work = pixels}, [&] {
          fft.forward(piece.complex_rows, stream);
          launch_apply_response(piece, response_, stream);
          fft.inverse(piece.complex_rows, stream);
          target.store(piece, stream);
        });
  }
}

}  // namespace feldspar
