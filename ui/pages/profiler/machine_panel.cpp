#include "ui/pages/profiler/machine_panel.h"

#include <QAction>
#include <QBoxLayout>
#include <QLabel>
#include <QTimer>
#include <QToolButton>

#include "ui/kit/qt_text.h"
#include "ui/kit/theme.h"
#include "ui/kit/widgets.h"
#include "ui/pages/profiler/page_view.h"
#include "ui/session/jobs/machine_model.h"

namespace feldspar {
namespace {

constexpr int refresh_ms = 2000;

class MachinePanel : public QWidget {
 public:
  explicit MachinePanel(MachineModel& model) : model_(model) {
    findings_->setObjectName("machine findings");
    lines_->setObjectName("machine report");
    status_->setObjectName("machine status");
    lay_out_findings(*this, make_bar(), findings_, lines_);

    connect(&model, &MachineModel::changed, this, &MachinePanel::show_model);
    connect(&timer_, &QTimer::timeout, &model, &MachineModel::refresh);
    show_model();
  }

 protected:
  void showEvent(QShowEvent* /*event*/) override {
    model_.refresh();
    timer_.start(refresh_ms);
  }
  void hideEvent(QHideEvent* /*event*/) override { timer_.stop(); }

 private:
  QLayout* make_bar() {
    measure_ = make_action(this, "test and measure", "play", "Test and Measure",
                           "Reconstruct a test phantom, and measure the disk, memory, CPU and GPU. "
                           "Takes a few seconds.",
                           [this] { model_.test_and_measure(); });
    tune_ = make_action(this, "tune", "chip", "Tune for This GPU",
                        "Try the kernels' variants and keep the fastest. Needs a usable GPU, and "
                        "takes under 30 seconds.",
                        [this] { model_.tune(); });
    support_ = make_action(
        this, "support report", "save", "Save Support Report…",
        "One file with this report and the latest profiles, and no scan data or personal names",
        [this] { save_support_report(); });
    stop_ = make_action(this, "stop measuring", "stop", "Stop", {}, [this] { model_.stop(); });

    auto* bar = new QHBoxLayout;
    for (QAction* action : {measure_, tune_, support_, stop_})
      bar->addWidget(action_button(action));
    bar->addWidget(status_, 1);
    return bar;
  }

  void save_support_report() {
    const QString file =
        ask_save_path(this, "Save Support Report", "feldspar-support.json", "JSON (*.json)");
    if (!file.isEmpty()) model_.save_support_report(std_path(file));
  }

  void show_model() {
    measure_->setEnabled(model_.can_measure());
    tune_->setEnabled(model_.can_tune());
    support_->setEnabled(!model_.busy());
    stop_->setEnabled(model_.busy());
    status_->setText(model_.status());
    status_->setToolTip(plain_tip(model_.status()));
    if (const auto& checkup = model_.checkup()) {
      findings_->show_findings(checkup->findings, "Nothing is wrong with this machine.");
      lines_->show_lines(checkup_lines(*checkup));
    } else {
      findings_->show_findings({}, "Asking the system and the driver…");
    }
  }

  MachineModel& model_;
  PageView* findings_ = new PageView;
  PageView* lines_ = new PageView;
  QLabel* status_ = eliding_label();
  QAction* measure_ = nullptr;
  QAction* tune_ = nullptr;
  QAction* support_ = nullptr;
  QAction* stop_ = nullptr;
  QTimer timer_;
};

}  // namespace

QWidget* make_machine_panel(MachineModel& model) { return new MachinePanel(model); }

}  // namespace feldspar
