#include "recon/engine/arrays/card_fdk.h"

#include <algorithm>

#include "recon/base/parallel.h"
#include "recon/catalogue/option_table.h"
#include "recon/methods/fbp/row_alignment.h"
#include "recon/methods/field_mask.h"

namespace feldspar {
namespace {

bool needs_host(const Options& options) {
  const Options plain;
  return std::ranges::any_of(option_table(), [&](const OptionSpec& spec) {
    const bool on_card = spec.group == "filter" || spec.group == "grid" ||
                         spec.group == "machine" || spec.group == "method";
    return !on_card && spec.get(options) != spec.get(plain);
  });
}

std::vector<std::array<int, 2>> kept_stretches(const Job& job) {
  if (!job.options.mask) return {};
  const FieldMask mask(job);
  const Index3 size = job.grid.size;
  std::vector<std::array<int, 2>> kept(size[1] * size[2]);
  parallel_for(std::ssize(kept),
               [&](std::int64_t line) { kept[line] = mask.kept(line % size[1], line / size[1]); });
  return kept;
}

}  // namespace

std::unique_ptr<CardFdk> CardFdk::plan(const Scan& scan, const Options& options) {
  if (needs_host(options)) return nullptr;
  const Job job = make_job(scan, options);
  if (job.options.method != "fdk" || job.frame != Frame::axis_z ||
      with_rows_along_path(job, {}).projections != scan.projections)
    return nullptr;

  std::unique_ptr<CardFdk> made(new CardFdk(job));
  auto [backend, capacity] = made->backends_.choose(options, made->recorder_).workers.front();
  // The volume is the caller's, and nothing is staged.
  capacity.device_bytes += job.grid.voxels() * std::int64_t{sizeof(float)};
  capacity.host_bytes = std::numeric_limits<std::int64_t>::max();
  const std::optional<Plan> plan = one_slab_plan(job, capacity);
  if (!plan || backend.card() < 0) return nullptr;
  made->plan_ = *plan;
  made->plan_.staging_views = 0;
  made->plan_.download_slices = 0;
  made->recorder_.edit([&](Profile& profile) {
    profile.backend = backend.name();
    profile.device = backend.device();
    profile.notes = job.notes;
  });
  made->pass_ =
      backend.start_resident_fdk({made->setup_, made->plan_, made->recorder_}, kept_stretches(job));
  return made;
}

void CardFdk::run(const ArrayView& views, const ArrayView& volume, const std::stop_token& stop,
                  const Events& events) {
  const double began_s = now_s();
  recorder_.begin_again();
  pass_->run(views, volume, [&](int done) {
    throw_if_stopped(stop);
    if (events.progress) events.progress({.fraction = 1.0 * done / views.planes});
  });
  wall_s_ = now_s() - began_s;
}

Profile CardFdk::profile() const {
  Profile profile = recorder_.snapshot();
  profile.wall_s = wall_s_;
  return profile;
}

}  // namespace feldspar
