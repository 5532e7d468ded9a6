#include "ui/pages/align/align_page.h"

#include <QLabel>
#include <QListWidget>
#include <QSlider>
#include <QToolBar>

#include "ui/kit/layouts.h"
#include "ui/kit/number_text.h"
#include "ui/kit/qt_text.h"
#include "ui/kit/theme.h"
#include "ui/kit/widgets.h"
#include "ui/session/models/field_state.h"
#include "ui/session/models/wording.h"
#include "ui/session/models/workspace.h"
#include "ui/viewer/slices/image_view.h"

namespace feldspar {
namespace {

/// The number in force for an option, whoever gave it.
std::optional<double> number_of(const ScanModel& model, const OptionSpec& spec) {
  const FieldState state = field_state(model, spec);
  const auto* numbers = std::get_if<std::vector<double>>(&state.value);
  return numbers != nullptr ? std::optional(numbers->front()) : std::nullopt;
}

}  // namespace

AlignPage::AlignPage(Workspace& workspace)
    : workspace_(workspace),
      tool_bar_(new QToolBar),
      view_(new ImageView),
      height_(new QSlider(Qt::Vertical)),
      caption_(muted_label()),
      notes_(new QListWidget),
      panels_(new QVBoxLayout) {
  tool_bar_->setToolButtonStyle(Qt::ToolButtonTextBesideIcon);
  tool_bar_->setIconSize({16, 16});
  add_nudges();
  height_->setObjectName("preview height");
  height_->setToolTip("Height of the previewed slice");
  caption_->setObjectName("preview caption");
  notes_->setObjectName("scan notes");
  notes_->setWordWrap(true);
  notes_->setIconSize({16, 16});
  notes_->setVerticalScrollMode(QAbstractItemView::ScrollPerPixel);
  notes_->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
  notes_->setSelectionMode(QAbstractItemView::NoSelection);
  // Of a fixed height, so that the picture keeps still while notes come and go.
  notes_->setFixedHeight(3 * fontMetrics().height() + 12);

  auto* picture = hbox(nullptr, {{view_, 1}, height_});
  vbox(this, {tool_bar_, {picture, 1}, caption_, panels_, notes_}, QMargins(4, 0, 4, 4), 3);

  connect(height_, &QSlider::valueChanged, this, [this](int slice) {
    workspace_.set_preview_height(static_cast<double>(slice) / std::max(1, height_->maximum()));
  });
  connect(&workspace.previewer(), &Previewer::previewed, this, &AlignPage::show_preview);
  connect(&workspace.scan(), &ScanModel::plan_changed, this, &AlignPage::show_plan);
  connect(&workspace.scan(), &ScanModel::options_changed, this, &AlignPage::show_plan);
  connect(&workspace.scan(), &ScanModel::scan_opened, view_, &ImageView::reset_window);
  show_plan();
}

void AlignPage::add_panel(QWidget* panel) { panels_->addWidget(panel); }

void AlignPage::add_nudges() {
  ScanModel& model = workspace_.scan();
  tool_bar_->addWidget(muted_label(" Axis offset "));
  for (const double step_px : {-1.0, -0.25, 0.25, 1.0}) {
    const QString text = QString::asprintf("%+g px", step_px).replace('-', "−");
    const auto nudge = [&model, step_px] {
      const OptionSpec& spec = *find_option("axis-offset");
      const double moved = number_of(model, spec).value_or(0) + step_px;
      model.set_option(spec, std::vector{std::clamp(moved, spec.minimum, spec.maximum)},
                       ScanModel::Edit::step);
    };
    tool_bar_->addAction(
        make_action(this, "nudge", {}, text, "Move the axis until doubled edges merge", nudge));
  }
  tool_bar_->addSeparator();
  const auto reverse = [&model] {
    Options options = model.options();
    const Options& in_force = model.job() ? model.job()->options : options;
    const bool estimated = options.direction.value_or(Direction::automatic) == Direction::automatic;
    const bool reversed = (estimated ? in_force : options).direction == Direction::reversed;
    options.direction = reversed ? Direction::given : Direction::reversed;
    model.set_options(options, "Direction");
  };
  tool_bar_->addAction(make_action(this, "reverse", "redo", "Reverse Rotation",
                                   "The wrong direction mirrors the slice and blurs its rim",
                                   reverse));
}

void AlignPage::show_preview(const Preview& preview) {
  view_->set_slice(preview.volume, preview.frame);
  caption_->setText(QString("Slice %1 of %2 · height %3 mm · previewed by FDK in %4")
                        .arg(preview.slice + 1)
                        .arg(preview.slices)
                        .arg(fixed_text(preview.height_mm, 0.1 * preview.volume->grid().spacing.x))
                        .arg(duration_text(preview.seconds)));
}

void AlignPage::show_plan() {
  const ScanModel& model = workspace_.scan();
  const auto& job = model.job();
  tool_bar_->setEnabled(workspace_.ready());
  height_->setEnabled(job != nullptr);
  if (job) {
    const QSignalBlocker quiet(height_);
    height_->setMaximum(static_cast<int>(kernel_grid(*job).size[2] - 1));
    height_->setValue(
        static_cast<int>(std::lround(workspace_.preview_height() * height_->maximum())));
  } else {
    caption_->setText(" ");
    view_->clear(!model.has_scan()               ? "Open a scan to preview it."
                 : !model.missing().empty()      ? "Enter the values marked “needed” on the left."
                 : workspace_.previewer().busy() ? "Reading the scan…"
                                                 : "There is no preview with these settings.");
  }

  Notes notes = job ? job->notes : model.scan().notes;
  std::ranges::stable_partition(
      notes, [](const Note& note) { return note.severity == Severity::warning; });
  notes_->clear();
  for (const Note& note : notes) {
    const Level level = note.severity == Severity::warning ? Level::warning : Level::info;
    new QListWidgetItem(level_icon(level), in_window_words(qt_text(note.message)), notes_);
  }
}

std::vector<ViewerModel*> AlignPage::models() const { return {&view_->model()}; }

bool AlignPage::busy() const { return view_->busy(); }

}  // namespace feldspar
