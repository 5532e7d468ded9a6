#include "recon/methods/iterative/host_operators.h"

#include <algorithm>
#include <numeric>

#include "recon/base/large_buffer.h"
#include "recon/base/parallel.h"
#include "recon/methods/iterative/transfers.h"

namespace feldspar {
namespace {

constexpr std::int64_t chunk_values = 1 << 16;

std::int64_t chunks_of(Values values) {
  return (std::ssize(values) + chunk_values - 1) / chunk_values;
}

Values chunk(Values values, std::int64_t index) {
  return values.subspan(index * chunk_values,
                        std::min(chunk_values, std::ssize(values) - index * chunk_values));
}

/// In groups of a fixed length, which the compiler turns into vectors.
void descend_row(const PenalisedStep step, int j, int k, const float* row, const float* curvature,
                 const float* gradient, float* volume, float* ahead) {
  constexpr int group = 8;
  const PenalisedStep::Strides inner = step.strides(1, j, k);
  const PenalisedStep::Strides strides{1, 1, inner.front, inner.back, inner.below, inner.above};
  for (int i = 0; i < step.shape.x;) {
    if (i == 0 || i + group >= step.shape.x) {
      ahead[i] =
          step.move(volume[i], step(row + i, step.strides(i, j, k), gradient[i], curvature[i]));
      ++i;
      continue;
    }
    std::array<float, group> next{}, beyond{};
    std::copy_n(volume + i, group, next.begin());
    for (int n = 0; n < group; ++n)
      beyond[n] = step.move(next[n], step(row + i + n, strides, gradient[i + n], curvature[i + n]));
    std::ranges::copy(next, volume + i);
    std::ranges::copy(beyond, ahead + i);
    i += group;
  }
}

}  // namespace

Recorder::Timing HostOperators::work_on(std::initializer_list<Values> read, Values changed) {
  for (const Values values : read) will_read(values);
  will_change(changed);
  return recorder_.time(
      {.stage = Stage::update, .lane = "main", .work = std::ssize(*read.begin())});
}

Buffer HostOperators::allocate(std::int64_t count) {
  const auto memory = std::make_shared<LargeBuffer>(count * sizeof(float));
  return {memory->as<float>(), memory};
}

void HostOperators::write(Values to, std::int64_t /*unit*/, const PieceVisitor& fill) {
  will_change(to);
  fill(0, to);
}

std::function<void(const PieceVisitor&)> HostOperators::reading(Values from,
                                                                std::int64_t /*unit*/) {
  will_read(from);
  return [from](const PieceVisitor& visit) { visit(0, from); };
}

void HostOperators::clear(Values values) {
  will_change(values);
  parallel_for(chunks_of(values),
               [&](std::int64_t index) { std::ranges::fill(chunk(values, index), 0.0F); });
}

void HostOperators::copy(const ArrayView& from, const ArrayView& to) {
  parallel_for(from.planes * from.rows, [&](std::int64_t line) {
    const std::int64_t plane = line / from.rows, row = line % from.rows;
    std::copy_n(from.row(plane, row), from.columns, to.row(plane, row));
  });
}

void HostOperators::axpby(float a, Values x, float b, Values y, float floor) {
  const auto timing = work_on({x}, y);
  parallel_for(chunks_of(y), [&](std::int64_t index) {
    std::ranges::transform(
        chunk(x, index), chunk(y, index), chunk(y, index).begin(),
        [=](float one, float other) { return std::max(a * one + b * other, floor); });
  });
}

double HostOperators::dot(Values x, Values y) {
  const auto timing = work_on({x, y});
  std::vector<double> sums(chunks_of(x));
  parallel_for(chunks_of(x), [&](std::int64_t index) {
    const Values part = chunk(x, index);
    sums[index] = std::transform_reduce(part.begin(), part.end(), chunk(y, index).begin(), 0.0,
                                        std::plus{}, std::multiplies<double>{});
  });
  return std::reduce(sums.begin(), sums.end());
}

void HostOperators::weigh(Values open_beam, Values measured, Values views) {
  const auto timing = work_on({measured, open_beam}, views);
  const std::int64_t chunks = chunks_of(open_beam), pixels = std::ssize(open_beam);
  parallel_for(std::ssize(views) / pixels * chunks, [&](std::int64_t task) {
    const Values beam = chunk(open_beam, task % chunks);
    const std::int64_t first = task / chunks * pixels + task % chunks * chunk_values;
    for (std::int64_t i = 0; i < std::ssize(beam); ++i)
      views[first + i] *= photon_share(beam[i], measured[first + i]);
  });
}

void HostOperators::descend(const PenalisedStep& step, Values ahead, Values curvature,
                            Values gradient, Values volume) {
  const auto timing = work_on({ahead, curvature}, volume);
  const std::int64_t row = step.shape.x;
  use_up(gradient, row, each_unit(row, [&](std::int64_t line, std::span<float> slopes) {
           const std::int64_t first = line * row;
           descend_row(step, static_cast<int>(line % step.shape.y),
                       static_cast<int>(line / step.shape.y), &ahead[first], &curvature[first],
                       slopes.data(), &volume[first], &gradient[first]);
         }));
}

Regulariser HostOperators::total_variation(VolumeShape shape) {
  return [this, shape](Values volume, Values gradient) {
    const auto timing = work_on({volume}, gradient);
    parallel_for(std::int64_t{shape.y} * shape.z, [&](std::int64_t line) {
      for (int i = 0; i < shape.x; ++i) {
        gradient[line * shape.x + i] =
            total_variation_slope(volume.data(), shape, i, line % shape.y, line / shape.y);
      }
    });
  };
}

}  // namespace feldspar
