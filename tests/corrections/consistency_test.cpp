// A correction gives one result on both back ends, in any number of slabs, cached or not.

#include "recon/catalogue/option_table.h"
#include "tests/corrections/faults.h"

namespace feldspar::testing {
namespace {

using Setting = std::pair<const char*, const char*>;

constexpr std::array<Setting, 14> corrections{{{"bad-pixels", "on"},
                                               {"zingers", "20"},
                                               {"drift", "on"},
                                               {"rings", "3"},
                                               {"scatter", "15"},
                                               {"beam-hardening", "0.1"},
                                               {"beam-hardening", "auto"},
                                               {"polynomial", "0.01,1,0.05,0.01"},
                                               {"extend-rows", "on"},
                                               {"denoise", "2"},
                                               {"crop", "3,0,2,5"},
                                               {"bin", "2"},
                                               {"skip-views", "7,20"},
                                               {"view-step", "2"}}};

/// Has every fault, and leaves the field on one side.
Scan faulty_scan() {
  const Fault gain = uneven_gain(96, 48);
  Scan scan = with_fault(
      counts_of({cylinder(90, {55, 0, 0})}, thin_circle(96, 60, 48), 1e5),
      [&](Ray ray, double counts) {
        if (ray.row % 9 == 4 && ray.column > 40 && ray.column < 70) return 0.0;
        const bool zinger = (ray.view * 7919 + ray.row * 613 + ray.column * 37) % 499 == 0;
        return gain(ray, hardened(ray, counts)) * (1 - 0.001 * ray.view) + (zinger ? 20'000 : 0);
      });
  return scan;
}

Scan with_flats_and_shifts(Scan scan) {
  scan.flats = flat_field(scan, [](Ray, double counts) { return counts; });
  scan.late_flats = flat_field(scan, uneven_gain(96, 48));
  for (int view = 0; view < 60; ++view) scan.shifts_px.push_back({0.01 * view, -0.02 * view});
  return scan;
}

Options block(BackendChoice backend, std::span<const Setting> settings) {
  Options options = on_grid(centred_grid({80, 80, 192}, {2.8, 2.8, 0.5}), backend);
  for (const auto& [name, value] : settings)
    set_option(options, *find_option(name), std::string(value));
  return options;
}

// For voxels this small the GPU interpolates in full precision; textures would not.
constexpr double backend_tolerance = 1e-3 * water_attenuation;

TEST(CorrectionsOnCuda, EachChangesTheVolumeJustAsOnTheCpu) {
  SKIP_WITHOUT_GPU();
  const Scan scan = faulty_scan();
  const Volume plain = reconstruct(scan, block(BackendChoice::cpu, {})).volume;
  const auto compare = [&](const Scan& subject, std::span<const Setting> settings,
                           const char* what) {
    const Volume cpu = reconstruct(subject, block(BackendChoice::cpu, settings)).volume;
    const Volume cuda = reconstruct(subject, block(BackendChoice::cuda, settings)).volume;
    EXPECT_LT(rms_difference(cpu, cuda), backend_tolerance) << what;
    EXPECT_GT(rms_difference(cpu, plain), 3 * backend_tolerance) << what;
  };
  for (const Setting& setting : corrections) {
    // The fit needs an object without dead pixels in front of it.
    const bool fit = setting.second == std::string_view("auto");
    const std::array settings{setting, corrections.front()};
    compare(scan, std::span(settings).first(fit ? 2 : 1), setting.first);
  }
  const Scan fuller = with_flats_and_shifts(scan);
  compare(fuller, {}, "flat fields and shifts");
  compare(fuller, std::span(corrections).first(9), "all that kernels apply");
  compare(fuller, corrections, "all");
}

TEST(Corrections, DoNotDependOnTheNumberOfSlabs) {
  const Scan scan = with_flats_and_shifts(faulty_scan());
  const Options options = block(BackendChoice::cpu, std::span(corrections).first(10));
  const Result whole = reconstruct(scan, options);
  Options tight = options;
  tight.memory_limit_bytes = 1 << 20;
  Reconstructor fresh;
  const Result parts = reconstruct(scan, tight, fresh);
  EXPECT_GT(parts.profile.workload.slabs, 3 * whole.profile.workload.slabs);
  EXPECT_LT(largest_difference(whole.volume, parts.volume), 1e-3 * water_attenuation);
}

TEST(Corrections, APixelDoesNotDependOnTheRowsThatAreReadWithIt) {
  // Narrower than a vector, and wider by a part of one.
  for (const int columns : {11, 53}) {
    const Scan scan = counts_of({cylinder(90)}, thin_circle(columns, 20, 13), 300);
    Options options = with_options(central_slice(), {{"zingers", "20"}});
    for (const char* strength : {"0", "2"}) {
      options = with_options(options, {{"denoise", strength}});
      const Job job = Reconstructor().prepare(scan, options);
      const Image whole = read_image(*job.projections, 3);
      EXPECT_NE(whole.pixels, read_image(*scan.projections, 3).pixels);
      for (const int count : {1, 2, 7}) {
        for (int first = 0; first + count <= whole.rows; ++first) {
          const Image part = read_rows(*job.projections, 3, {first, count});
          EXPECT_TRUE(std::equal(part.pixels.begin(), part.pixels.end(),
                                 whole.pixels.begin() + std::ptrdiff_t{first} * columns))
              << columns << " columns, " << count << " rows from " << first;
        }
      }
    }
  }
}

TEST(Corrections, ALongLivedReconstructorGivesWhatANewOneDoes) {
  const Scan scan = with_flats_and_shifts(faulty_scan());
  Options options = central_slice();
  Reconstructor kept;
  for (const auto& [name, value] : corrections) {
    set_option(options, *find_option(name), std::string(value));
    Reconstructor fresh;
    EXPECT_EQ(largest_difference(reconstruct(scan, options, kept).volume,
                                 reconstruct(scan, options, fresh).volume),
              0)
        << name;
  }
}

TEST(Corrections, ShowInTheProfileAndAreOffByDefault) {
  const Scan scan = faulty_scan();
  Options options = central_slice();
  const Result plain = reconstruct(scan, options);
  EXPECT_FALSE(plain.has_note("corrections"));
  EXPECT_EQ(plain.profile.total(Stage::corrections).calls, 0);

  options = with_options(options, {{"bad-pixels", "on"}, {"rings", "3"}});
  const Profile profile = reconstruct(scan, options).profile;
  EXPECT_EQ(profile.total(Stage::corrections).calls, 1);
  EXPECT_EQ(std::ranges::count(profile.notes, "Corrections: bad-pixels; rings 3.", &Note::message),
            1);
}

}  // namespace
}  // namespace feldspar::testing
