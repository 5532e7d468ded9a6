#include <nlohmann/json.hpp>

#include "recon/cluster/rank_report.h"
#include "recon/cluster/roles.h"
#include "recon/io/writers/file_sink.h"

namespace feldspar {
namespace {

using nlohmann::json;

class Leader final : public LeaderSink, SliceQueue {
 public:
  Leader(Team& team, const std::filesystem::path& path, const OutputOptions& options)
      : team_(team), file_(path, options), files_(OutputLayout(path, options).data_path) {}

  void expect(const std::function<RunIdentity()>& identify) override {
    file_.expect(identify);
    if (file_.queue() == nullptr) {
      throw input_error("Only FDK can be shared among several ranks.",
                        "Leave out --method, or run without mpirun.");
    }
  }

  void foresee(const std::function<Extremes()>& sample) override { file_.foresee(sample); }

  SliceQueue* queue() override { return this; }

  void begin(const Grid& grid) override {
    file_.begin(grid);
    // Also with --no-flush: the followers look for this run in it, from other computers.
    flush_tree(files_.journal);
    const Journal& journal = file_.journal();
    json begun{{"run", journal.run},
               {"traits", journal.traits},
               {"work_left", journal.finished.count() < journal.slices}};
    if (journal.guessed_range) begun["guessed_range"] = *journal.guessed_range;
    for (int rank = 1; rank < team_.size(); ++rank) team_.send(rank, begun);
    server_ = std::jthread([this](const std::stop_token& stop) { serve(stop); });
  }

  void write(const Box& box, std::span<const float> values) override { file_.write(box, values); }

  void commit() override {
    server_.join();
    throw_if_stopped(team_.stop_token());
    file_.commit();
  }

  Notes notes() const override { return file_.notes(); }

  void merge_into(Profile& profile, PixelCounts pixels) const override {
    merge_reports(profile, std::move(pixels), reports_);
  }

 private:
  std::optional<SliceRange> take(std::int64_t thickness) override {
    return file_.queue()->take(thickness);
  }
  void finish(SliceRange slices) override { file_.queue()->finish(slices); }
  std::int64_t finished_elsewhere() const override {
    return file_.journal().finished.count() + finished_by_followers_;
  }
  int processes() const override { return team_.size(); }

  /// Until every follower has reported, which it does when all that it took is on the disk.
  void serve(const std::stop_token& stop) {
    try {
      for (json message; std::ssize(reports_) + 1 < team_.size();) {
        const int rank = team_.receive(message, stop);
        answer(rank, message);
      }
    } catch (const Error& error) {
      if (!stop.stop_requested()) team_.fail(error);
    } catch (const std::exception& error) {
      team_.fail(machine_error(error.what(), "Check that all ranks run the same release."));
    }
  }

  void answer(int rank, const json& message) {
    if (message.contains("take")) {
      const SliceRange slices = take(message.at("take").get<std::int64_t>()).value_or(SliceRange{});
      team_.send(rank, {{"slices", {slices.first, slices.count}}});
    } else if (message.contains("finished")) {
      const auto [first, count] = message.at("finished").get<std::array<std::int64_t, 2>>();
      finish({first, count});
      finished_by_followers_ += count;
    } else {
      reports_[rank] = read_rank_report(message);
    }
  }

  Team& team_;
  FileSink file_;
  WorkFiles files_;
  std::atomic<std::int64_t> finished_by_followers_ = 0;
  std::map<int, RankReport> reports_;
  std::jthread server_;
};

}  // namespace

std::unique_ptr<LeaderSink> open_leader_sink(Team& team, const std::filesystem::path& path,
                                             const OutputOptions& options) {
  return std::make_unique<Leader>(team, path, options);
}

}  // namespace feldspar
