#include "recon/trajectories/passes.h"

#include <algorithm>
#include <numeric>

#include "recon/base/statistics.h"

namespace feldspar {

namespace {

/// Past this, two views are a worse guess at the rays between them than none.
constexpr double widest_bridge = radians(30);
constexpr double bin_rad = 2 * pi / Pass::bins;

double middle_of(const Station& station) { return (station.low + station.high) / 2; }
double jitter_of(const Station& station) { return 0.1 * (station.high - station.low); }

void mark_gaps(std::vector<Circuit>& circuits, std::optional<double> least_gap) {
  std::vector<double> steps;
  for (const Circuit& circuit : circuits) {
    for (const Station& station : circuit) {
      if (station.step > 1e-4) steps.push_back(station.step);
    }
  }
  if (steps.size() < 2) return;
  std::ranges::sort(steps);
  // A sparse or uneven turn has wide steps too, but none that stands out.
  const double usual = std::min(steps[steps.size() - 2], quantile(steps, 0.9));
  const double median = steps[(steps.size() - 1) / 2];
  for (Circuit& circuit : circuits) {
    for (Station& station : circuit) {
      const double step = station.step;
      // Most rays of a half fan have no opposite to make up for a wide step.
      const bool half_fan = std::abs(middle_of(station)) > (station.high - station.low) / 4;
      station.gap = (step > radians(5) && step > (half_fan ? 2.5 : 3.5) * usual) ||
                    (step >= radians(60) && step > 3.5 * median);
      if (least_gap)
        station.gap = step >= *least_gap && (station.gap || &station == &circuit.back());
    }
  }
}

double mean_step(std::span<const Circuit> circuits) {
  double sum = 0, count = 0;
  for (const Circuit& circuit : circuits) {
    for (const Station& station : circuit) {
      sum += station.gap ? 0 : station.step;
      count += station.gap ? 0 : 1;
    }
  }
  return sum > 0 ? sum / count : radians(1);
}

int bin_of(double angle) {
  return std::min(static_cast<int>(wrapped(angle) / bin_rad), Pass::bins - 1);
}

/// A smooth curve that is nowhere above the table.
std::vector<float> smooth_floor(const std::vector<float>& table) {
  constexpr int reach = Pass::bins / 48;
  const auto around = [](const std::vector<float>& from, const auto& join, float start) {
    std::vector<float> result(Pass::bins, start);
    for (int bin = 0; bin < Pass::bins; ++bin) {
      for (int other = bin - reach; other <= bin + reach; ++other)
        result[bin] = join(result[bin], from[(other + Pass::bins) % Pass::bins]);
    }
    return result;
  };
  return around(
      around(
          table, [](float a, float b) { return std::min(a, b); }, HUGE_VALF),
      [](float sum, float value) { return sum + value / (2 * reach + 1); }, 0);
}

/// `from` and `width` are of the gap itself, without the half steps that the views beside it cover.
void open_gap(Pass& pass, double from, double width, double trust, double taper) {
  for (int bin = 0; bin < Pass::bins; ++bin) {
    const double past = wrapped((bin + 0.5) * bin_rad - from);
    const double distance = past < width ? 0 : std::min(past - width, 2 * pi - past);
    if (past < width) pass.measured[bin] = false;
    if (distance >= taper) continue;
    const double rise = std::pow(std::sin(pi / 2 * distance / taper), 2);
    pass.presence[bin] =
        std::min(pass.presence[bin], static_cast<float>(std::lerp(trust, 1.0, rise)));
  }
}

}  // namespace

std::vector<Circuit> circuits_of(std::vector<Station> stations, bool split,
                                 std::optional<double> least_gap, double period) {
  for (Station& station : stations) station.angle = wrapped(station.angle, period);
  std::ranges::stable_sort(stations, {}, &Station::angle);
  const auto start_after_widest = [&](Circuit& circuit) {
    for (std::size_t i = 0; i < circuit.size(); ++i)
      circuit[i].step = circuit[(i + 1) % circuit.size()].angle - circuit[i].angle;
    circuit.back().step += period;
    std::ranges::rotate(circuit, std::ranges::max_element(circuit, {}, &Station::step) + 1);
  };
  start_after_widest(stations);
  // The pass that was added to last comes last.
  std::vector<Circuit> circuits;
  for (const Station& station : stations) {
    const auto near = std::find_if(circuits.rbegin(), circuits.rend(), [&](const Circuit& circuit) {
      return !split ||
             std::abs(middle_of(circuit.back()) - middle_of(station)) <= jitter_of(station);
    });
    if (near == circuits.rend()) {
      circuits.emplace_back();
    } else {
      std::rotate(near.base() - 1, near.base(), circuits.end());
    }
    circuits.back().push_back(station);
  }
  for (Circuit& circuit : circuits) {
    std::ranges::stable_sort(circuit, {}, &Station::angle);
    start_after_widest(circuit);
  }
  mark_gaps(circuits, least_gap);
  return circuits;
}

bool is_steady(std::span<const Circuit> circuits) {
  const auto [left, right] = std::ranges::minmax(circuits.front(), {}, middle_of);
  return circuits.size() == 1 && middle_of(right) - middle_of(left) <= jitter_of(left);
}

std::vector<Sector> sectors_of(std::span<const Circuit> circuits, bool bridge) {
  std::size_t views = 0;
  for (const Circuit& circuit : circuits) views += circuit.size();
  std::vector<Sector> sectors(views);
  const double usual = mean_step(circuits);
  for (int pass = 0; pass < std::ssize(circuits); ++pass) {
    const Circuit& circuit = circuits[pass];
    for (std::size_t i = 0; i < circuit.size(); ++i) {
      const Station& station = circuit[i];
      Sector& own = sectors[station.view];
      Sector& next = sectors[circuit[(i + 1) % circuit.size()].view];
      const bool bridged = station.gap && bridge && station.step <= widest_bridge;
      own.angle = station.angle;
      own.pass = pass;
      own.after = next.before = (station.gap && !bridged ? usual : station.step) / 2;
      if (bridged) own.bridges_gap = next.bridges_gap = true;
    }
  }
  return sectors;
}

Pass pass_of(const Circuit& circuit, std::span<const Sector> sectors) {
  Pass pass{.measured = std::vector(Pass::bins, true),
            .presence = std::vector(Pass::bins, 1.0F),
            .low = std::vector(Pass::bins, HUGE_VALF),
            .high = std::vector(Pass::bins, HUGE_VALF)};
  const double usual = mean_step({&circuit, 1});
  for (std::size_t i = 0; i < circuit.size(); ++i) {
    const Station& station = circuit[i];
    const double before = circuit[(i + circuit.size() - 1) % circuit.size()].step / 2;
    const int first = bin_of(station.angle - before);
    for (int bin = first;
         bin <= first + 1 + static_cast<int>((before + station.step / 2) / bin_rad); ++bin) {
      pass.low[bin % Pass::bins] =
          std::min(pass.low[bin % Pass::bins], static_cast<float>(-station.low));
      pass.high[bin % Pass::bins] =
          std::min(pass.high[bin % Pass::bins], static_cast<float>(station.high));
    }
    if (!station.gap) continue;
    // The error of a bridge grows with the square of its length.
    const bool bridged = sectors[station.view].after == station.step / 2;
    const double trust = bridged ? std::min(1.0, std::pow(radians(3) / station.step, 2)) : 0;
    open_gap(pass, station.angle + usual / 2, station.step - usual, trust,
             std::max(radians(25), 5 * usual));
  }
  pass.high = smooth_floor(pass.high);
  pass.low = smooth_floor(pass.low);
  for (float& edge : pass.low) edge = -edge;
  return pass;
}

double missing_rad(Beam beam, std::span<const Pass> passes, double fan_angle) {
  int missing = 0;
  const int turn = bin_of(opposite_angle(beam, bin_rad / 2, fan_angle));
  for (int bin = 0; bin < Pass::bins; ++bin) {
    const auto has_ray = [&](const Pass& pass) {
      const auto has = [&](int at, double fan) {
        return pass.measured[at] && pass.low[at] <= fan && fan <= pass.high[at];
      };
      return has(bin, fan_angle) || has((bin + turn) % Pass::bins, -fan_angle);
    };
    missing += std::ranges::any_of(passes, has_ray) ? 0 : 1;
  }
  return missing * bin_rad;
}

}  // namespace feldspar
