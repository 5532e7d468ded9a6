#include "recon/diagnostics/machine/probes.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <random>

#include "recon/base/os/file.h"
#include "recon/base/os/system.h"
#include "recon/base/parallel.h"
#include "recon/base/recorder.h"
#include "recon/cuda/device/probes.h"
#include "recon/engine/reconstructor.h"
#include "recon/geometry/circular.h"
#include "recon/scan/memory_source.h"

namespace feldspar {
namespace {

constexpr std::int64_t mebibyte = 1 << 20;

class DiscardingSink final : public VolumeSink {
 public:
  void begin(const Grid& /*grid*/) override {}
  void write(const Box& /*box*/, std::span<const float> /*values*/) override {}
  void commit() override {}
};

struct Remover {
  std::filesystem::path path;

  ~Remover() {
    std::error_code ignored;
    remove(path, ignored);
  }
};

/// Noise, since a file system may compress zeros and a GPU draws less power for them.
void fill_with_noise(std::span<std::uint16_t> values, unsigned seed) {
  std::minstd_rand random(seed);
  std::ranges::generate(values, [&] { return static_cast<std::uint16_t>(random() | 1); });
}

/// The benchmark cases' geometry, from memory, with no voxel skipped.
Profile reconstruct_noise(BackendChoice backend, int side, int views, const std::stop_token& stop) {
  const auto source = std::make_shared<MemorySource>(StackLayout{
      .columns = side, .rows = side, .views = views, .type = PixelType::u16, .full_scale = 65535});
  parallel_for(views, [&](std::int64_t view) {
    fill_with_noise(source->pixels<std::uint16_t>(static_cast<int>(view)), view + 1);
  });
  Scan scan{.geometry = circular_geometry({.source_to_axis_mm = 1000,
                                           .source_to_detector_mm = 1500,
                                           .pixel_mm = {400.0 / side, 400.0 / side},
                                           .columns = side,
                                           .rows = side,
                                           .angles_deg = even_angles_deg(views, 360)}),
            .projections = source};
  Options options{
      .input_kind = InputKind::counts, .i0 = {65535}, .mask = false, .backend = backend};
  set_grid(options, centred_grid({side, side, side}, 264.0 / side * Vec3{1, 1, 1}));
  DiscardingSink sink;
  return Reconstructor().run(scan, options, sink, stop);
}

/// Of the quickest call, as a ceiling should be.
std::optional<double> best_rate(const Profile& profile, Stage stage) {
  std::optional<double> best;
  for (const Span& span : profile.spans) {
    if (span.stage == stage && span.duration_s > 0)
      best = std::max(best.value_or(0), span.work / span.duration_s);
  }
  return best;
}

}  // namespace

void probe_disk(Ceilings& ceilings, const std::filesystem::path& folder,
                const std::stop_token& stop) {
  constexpr std::int64_t block_bytes = 4 * mebibyte;
  constexpr std::int64_t blocks_at_once = 8;
  constexpr std::int64_t most_blocks = 128;
  constexpr double write_for_s = 0.6;
  const Remover scratch{folder / fmt::format(".feldspar-probe-{}", process_id())};
  const File file = File::open_for_writing(scratch.path);
  std::vector<std::uint16_t> noise(block_bytes / 2);
  fill_with_noise(noise, 1);

  std::int64_t blocks = 0;
  double began_s = now_s();
  for (; blocks < most_blocks && now_s() - began_s < write_for_s; blocks += blocks_at_once) {
    throw_if_stopped(stop);
    parallel_for(blocks_at_once, [&](std::int64_t block) {
      file.write_at((blocks + block) * block_bytes, std::as_bytes(std::span(noise)));
    });
    evict_from_cache(scratch.path);
  }
  ceilings.disk_write_bytes = blocks * block_bytes / (now_s() - began_s);

  const File written = File::open(scratch.path);
  began_s = now_s();
  parallel_for(blocks, [&](std::int64_t block) {
    std::vector<std::byte> piece(mebibyte);
    for (std::int64_t offset = 0; offset < block_bytes; offset += mebibyte) {
      written.read_at(block * block_bytes + offset, piece);
    }
  });
  ceilings.disk_read_bytes = blocks * block_bytes / (now_s() - began_s);
  ceilings.file_system = file_system_type(folder);
}

void probe_memory(Ceilings& ceilings) {
  const std::int64_t pieces =
      std::clamp<std::int64_t>(available_host_bytes() / 8 / mebibyte, 1, 512);
  LargeBuffer from(pieces * mebibyte);
  LargeBuffer to(pieces * mebibyte);
  const auto piece_of = [](LargeBuffer& buffer, std::int64_t piece) {
    return &buffer.as<char>()[piece * mebibyte];
  };
  parallel_for(pieces,
               [&](std::int64_t piece) { std::memset(piece_of(from, piece), 1, mebibyte); });
  for (int round = 0; round < 4; ++round) {
    const double began_s = now_s();
    parallel_for(pieces, [&](std::int64_t piece) {
      std::memcpy(piece_of(to, piece), piece_of(from, piece), mebibyte);
    });
    ceilings.memory_bytes =
        std::max(ceilings.memory_bytes.value_or(0), pieces * mebibyte / (now_s() - began_s));
  }
}

void probe_cpu(Ceilings& ceilings, const std::stop_token& stop) {
  const int views = std::clamp(32 * hardware_threads(), 64, 512);
  const Profile profile = reconstruct_noise(BackendChoice::cpu, 256, views, stop);
  ceilings.cpu_fft_pixels = best_rate(profile, Stage::ramp);
  ceilings.cpu_updates = best_rate(profile, Stage::backproject);
}

void probe_gpu(Ceilings& ceilings, const std::stop_token& stop) {
  const GpuCeilings best = measure_gpu_ceilings();
  ceilings.upload_bytes = best.upload_bytes_per_s;
  ceilings.download_bytes = best.download_bytes_per_s;
  ceilings.gpu_memory_bytes = best.memory_bytes_per_s;
  ceilings.gpu_fft_pixels = best.ramp_pixels_per_s;
  ceilings.texture_updates = best.texture_updates_per_s;
  ceilings.shared_memory_updates = best.shared_updates_per_s;
  const Profile profile = reconstruct_noise(BackendChoice::cuda, 512, 512, stop);
  ceilings.gpu = profile.device;
  ceilings.gpu_updates = best_rate(profile, Stage::backproject);
}

}  // namespace feldspar
