#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "recon/cluster/rank_report.h"
#include "recon/cluster/roles.h"
#include "recon/engine/reconstructor.h"
#include "recon/io/writers/file_sink.h"

namespace feldspar {
namespace {

using nlohmann::json;

class FollowerSink final : public VolumeSink, SliceQueue {
 public:
  FollowerSink(Team& team, const std::filesystem::path& path, const OutputOptions& options)
      : team_(team), layout_(path, options), files_(layout_.data_path) {}

  void expect(const std::function<RunIdentity()>& identify) override { identity_ = identify(); }

  SliceQueue* queue() override { return this; }

  void begin(const Grid& grid) override {
    json begun;
    team_.receive(begun);
    if (begun.contains("guessed_range"))
      layout_.guess_range(begun.at("guessed_range").get<std::array<double, 2>>());
    const auto traits = stored_traits(identity_, layout_);
    if (const std::string changes = changed_traits(begun.at("traits"), traits); !changes.empty()) {
      throw input_error(
          fmt::format("Its work differs from that of rank 0: {}.", changes),
          "Give all ranks the same files and flags, and give what is estimated as numbers.");
    }
    if (!begun.at("work_left").get<bool>()) return;
    require_leaders_files(begun.at("run"));
    voxels_ = {&partial_.emplace(File::open_for_writing(files_.partial)),
               std::ssize(layout_.partial_header(grid).before), grid, layout_.partial_coding()};
    if (layout_.guessed_range)
      voxels_.outliers = &outliers_.emplace(File::open_for_writing(files_.floats));
  }

  void write(const Box& box, std::span<const float> values) override {
    if (!outliers_) clipping_.count(voxels_.coding, values);
    voxels_.write(box, values);
  }
  Notes notes() const override { return clipping_.notes(layout_.path); }
  void commit() override { checkpoints_.wait_until_secured(); }

 private:
  void require_leaders_files(const std::string& run) const {
    std::error_code absent;
    if (std::filesystem::exists(files_.journal, absent) &&
        read_journal(File::open(files_.journal)).run == run) {
      return;
    }
    throw output_error(
        fmt::format("It does not see the {} that rank 0 writes.", path_text(files_.partial)),
        "Put the output on a file system that all the computers share.");
  }

  std::optional<SliceRange> take(std::int64_t thickness) override {
    const std::scoped_lock lock(asking_);
    checkpoints_.throw_if_failed();
    team_.send(0, {{"take", thickness}});
    json answer;
    team_.receive(answer);
    const auto [first, count] = answer.at("slices").get<std::array<std::int64_t, 2>>();
    return count > 0 ? std::optional(SliceRange{first, count}) : std::nullopt;
  }
  void finish(SliceRange slices) override { checkpoints_.finish(slices); }
  int processes() const override { return team_.size(); }

  /// Also with --no-flush: until then, the voxels may be on this computer alone.
  void secure(const SliceSet& slices) {
    voxels_.flush();
    for (const SliceRange& range : slices.ranges()) {
      team_.send(0, {{"finished", {range.first, range.count}}});
    }
  }

  Team& team_;
  OutputLayout layout_;
  WorkFiles files_;
  RunIdentity identity_;
  std::optional<File> partial_;
  std::optional<File> outliers_;
  VoxelFile voxels_;
  Clipping clipping_;
  std::mutex asking_;
  Checkpoints checkpoints_{0, {}, [this](const SliceSet& slices) { secure(slices); }};
};

}  // namespace

void follow(Team& team, const Scan& scan, const Options& options, const std::filesystem::path& path,
            const OutputOptions& output) {
  FollowerSink sink(team, path, output);
  Reconstructor reconstructor;
  const Profile profile = reconstructor.run(scan, team.share_of(options), sink, team.stop_token());
  team.send(0, rank_report(profile, reconstructor.pixel_counts()));
}

}  // namespace feldspar
