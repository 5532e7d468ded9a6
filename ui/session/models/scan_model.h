#pragma once

#include <QObject>
#include <memory>

#include "recon/methods/fbp/plan.h"
#include "ui/kit/undo_history.h"
#include "ui/kit/worker.h"
#include "ui/session/jobs/input.h"

namespace feldspar {

/// The open scan and its settings, and the settings of those that were open before. Every change
/// can be undone.
class ScanModel : public QObject {
  Q_OBJECT

 public:
  /// Steps of one option that follow each other are undone together.
  enum class Edit { whole, step };

  explicit ScanModel(UndoHistory& history) : history_(history) {}

  void set_scan(OpenedScan opened);
  /// Opens a scan that was open before, with its settings as they were left.
  void return_to(const std::filesystem::path& scan);
  /// The latest first, without the open one.
  std::vector<std::filesystem::path> earlier_scans() const;
  /// The settings of the open scan, and then of those.
  std::vector<Recipe> recipes() const;
  /// Closes every scan. These become the earlier ones.
  void start_afresh(std::span<const OpenedScan> earlier);
  bool switching() const { return switcher_.busy(); }
  /// The same scan, read again with other flat fields or another geometry file.
  void set_files(Scan scan);
  /// What the engine made of the settings; null if they are incomplete or impossible.
  void set_plan(std::shared_ptr<const Job> job, Plan plan = {});
  void set_output(const OutputOptions& output) { opened_.recipe.output = output; }

  /// Throws an input error for an impossible value. No value restores what the scan came with.
  void set_option(const OptionSpec& spec, const OptionValue& value, Edit edit = Edit::whole);
  /// `what` completes "Undo ...".
  void set_options(const Options& options, const QString& what);

  bool has_scan() const { return !opened_.recipe.scan.empty(); }
  const OpenedScan& opened() const { return opened_; }
  const Scan& scan() const { return opened_.scan; }
  const Recipe& recipe() const { return opened_.recipe; }
  const Options& options() const { return opened_.recipe.options; }
  /// The settings that the scan came with: those of its recipe, if it has one.
  const Options& first_options() const { return opened_.file_options; }
  const ScanFacts& facts() const { return facts_; }
  /// The options that must still be given.
  std::vector<const OptionSpec*> missing() const;
  const std::shared_ptr<const Job>& job() const { return job_; }
  const Plan& plan() const { return plan_; }

 Q_SIGNALS:
  void scan_opened();
  /// Also follows scan_opened().
  void files_changed();
  /// Also follows files_changed().
  void options_changed();
  void plan_changed();
  /// An earlier scan cannot be opened any more.
  void failed(const feldspar::Failure& failure);

 private:
  /// Without the scan's files, which would stay open or in memory.
  OpenedScan settings() const;
  void record(const OpenedScan& before, const QString& what, Edit edit = Edit::whole);
  void restore(const OpenedScan& settings);
  void adopt(OpenedScan opened);
  void apply(const Options& options);
  void keep_region(Options& changed);

  UndoHistory& history_;
  OpenedScan opened_;
  std::vector<OpenedScan> earlier_;
  ScanFacts facts_;
  std::shared_ptr<const Job> job_;
  Plan plan_;
  /// Each grid that a region was rounded to, with that region.
  std::vector<std::pair<Grid, Grid>> roundings_;
  Worker switcher_;
};

}  // namespace feldspar
