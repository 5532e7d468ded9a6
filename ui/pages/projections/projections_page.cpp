#include "ui/pages/projections/projections_page.h"

#include <QAction>
#include <QComboBox>
#include <QLabel>
#include <QSlider>
#include <QToolButton>

#include "ui/kit/layouts.h"
#include "ui/kit/plot_widget.h"
#include "ui/kit/qt_text.h"
#include "ui/kit/widgets.h"
#include "ui/session/models/scan_model.h"
#include "ui/session/models/wording.h"
#include "ui/viewer/slices/image_view.h"

namespace feldspar {
namespace {

/// The mean of each view, then a series of dots for each kind of fault that occurs.
std::vector<PlotSeries> series_of(const std::vector<ViewCheck>& checks) {
  // In the order of ViewFault.
  std::vector<PlotSeries> series{
      {},
      {.tone = Tone::error, .style = PlotSeries::Style::dots, .name = "missing"},
      {.tone = Tone::muted, .style = PlotSeries::Style::dots, .name = "blank"},
      {.tone = Tone::warning, .style = PlotSeries::Style::dots, .name = "saturated"},
      {.tone = Tone::accent, .style = PlotSeries::Style::dots, .name = "repeated"},
      {.tone = Tone::warning, .style = PlotSeries::Style::dots, .name = "wrongly exposed"}};
  const auto readable =
      std::ranges::find_if(checks, [](const ViewCheck& check) { return !std::isnan(check.mean); });
  double level = readable == checks.end() ? 0 : readable->mean;
  double number = 0;
  for (const ViewCheck& check : checks) {
    series[0].points << QPointF(++number, check.mean);
    if (!std::isnan(check.mean)) level = check.mean;
    if (check.fault == ViewFault::none) continue;
    series[static_cast<int>(check.fault)].points << QPointF(number, level);
  }
  std::erase_if(series, [](const PlotSeries& one) { return one.points.empty(); });
  return series;
}

}  // namespace

ProjectionsPage::ProjectionsPage(const ScanModel& model)
    : model_(model),
      view_(new ImageView),
      plot_(new PlotWidget),
      kind_(new QComboBox),
      values_(new QComboBox),
      position_(new QSlider(Qt::Horizontal)),
      caption_(wrapping(muted_label())) {
  caption_->setObjectName("projection caption");
  plot_->set_labels("View", "Mean value");
  plot_->setFixedHeight(116);
  vbox(this, {make_controls(), {view_, 1}, caption_, plot_}, QMargins(4, 4, 4, 4), 3);

  player_.setInterval(40);
  connect(&player_, &QTimer::timeout, this, [this] {
    if (reader_.reading()) return;
    // A turn takes about eight seconds, however many views it has.
    const int count = position_->maximum() + 1;
    position_->setValue((position_->value() + std::max(1, count / 200)) % count);
  });
  connect(plot_, &PlotWidget::clicked, this,
          [this](double number) { go_to_view(static_cast<int>(std::lround(number)) - 1); });
  connect(&reader_, &ProjectionReader::picture_read, this, &ProjectionsPage::show_picture);
  connect(&reader_, &ProjectionReader::checked, this, &ProjectionsPage::take_checks);
  connect(&reader_, &ProjectionReader::picture_failed, this, [this](const Failure& failure) {
    view_->clear(failure_text(failure));
    caption_->setText(caption(wanted()));
  });
  connect(&model, &ScanModel::files_changed, this, &ProjectionsPage::take_files);
  connect(&model, &ScanModel::plan_changed, this, [this] {
    if (values_->currentIndex() == 1) request();
  });
  take_files();
}

QLayout* ProjectionsPage::make_controls() {
  kind_->setObjectName("picture kind");
  kind_->addItems({"Projection", "Sinogram"});
  kind_->setToolTip("A sinogram is one detector row of every view");
  values_->setObjectName("picture values");
  values_->addItems({"Raw", "Corrected"});
  values_->setToolTip("As stored, or as the line integrals that are reconstructed");
  position_->setObjectName("picture position");
  play_ = make_action(this, "play", "play", "Play", "Play or pause",
                      [this] { set_playing(!player_.isActive()); });
  next_flag_ =
      make_action(this, "next flag", {}, "Next Flagged",
                  "Go to the next missing, blank or saturated view", [this] { go_to_next_flag(); });
  next_flag_->setIcon(icon("warning", Tone::warning));
  connect(kind_, &QComboBox::currentIndexChanged, this, &ProjectionsPage::change_kind);
  connect(values_, &QComboBox::currentIndexChanged, view_, &ImageView::reset_window);
  connect(values_, &QComboBox::currentIndexChanged, this, &ProjectionsPage::request);
  connect(position_, &QSlider::valueChanged, this, &ProjectionsPage::request);

  QToolButton* play = action_button(play_);
  play->setToolButtonStyle(Qt::ToolButtonIconOnly);
  return hbox(nullptr, {kind_, values_, play, {position_, 1}, action_button(next_flag_)});
}

bool ProjectionsPage::busy() const { return reader_.busy() || view_->busy(); }

void ProjectionsPage::showEvent(QShowEvent* /*event*/) { request(); }

void ProjectionsPage::hideEvent(QHideEvent* /*event*/) { set_playing(false); }

void ProjectionsPage::take_files() {
  reader_.drop();
  take_checks({});
  const auto& source = model_.scan().projections;
  setEnabled(source != nullptr);
  caption_->setText(" ");
  view_->clear(source ? "Reading…" : "There are no projections.");
  plot_->set_placeholder(source ? "Checking the views…" : "");
  if (!source) return;
  // Angles that the files list can have gaps; typed or assumed ones cannot.
  const auto& angles = model_.facts().angles_deg;
  reader_.check(source, angles ? angles->value : std::vector<double>{});
  change_kind();
}

void ProjectionsPage::take_checks(const std::vector<ViewCheck>& checks) {
  checks_ = checks;
  plot_->set_series(series_of(checks));
  QStringList counts;
  for (const PlotSeries& series : plot_->series()) {
    if (!series.name.isEmpty())
      counts << QString("%1 %2").arg(series.points.size()).arg(series.name);
  }
  next_flag_->setEnabled(!counts.empty());
  Q_EMIT flagged(counts.join(", "));
  if (!checks.empty()) caption_->setText(caption(wanted()));
}

PictureRequest ProjectionsPage::wanted() const {
  return {.raw = model_.scan().projections,
          .job = values_->currentIndex() == 1 ? model_.job() : nullptr,
          .sinogram = kind_->currentIndex() == 1,
          .index = position_->value()};
}

void ProjectionsPage::change_kind() {
  view_->reset_window();
  position_->setValue(0);
  request();
  if (wanted().sinogram) position_->setValue(position_->maximum() / 2);
}

void ProjectionsPage::request() {
  if (!model_.scan().projections) return;
  const StackLayout layout = wanted().source().layout();
  position_->setMaximum((wanted().sinogram ? layout.rows : layout.views) - 1);
  if (!isVisible()) return;
  if (values_->currentIndex() == 1 && !model_.job()) {
    return view_->clear("Corrected pictures appear once the geometry is complete.");
  }
  plot_->set_cursor(wanted().sinogram ? std::nullopt : std::optional(position_->value() + 1.0));
  if (wanted().sinogram) caption_->setText("Reading every view…");
  reader_.read(wanted());
}

void ProjectionsPage::show_picture(const Image& image, const PictureRequest& request) {
  const ScanFacts& facts = model_.facts();
  const bool counts = facts.input_kind && facts.input_kind->value == InputKind::counts;
  ImageView::Labels labels{.title = kind_->currentText(),
                           .unit = counts && !request.job ? "counts" : ""};
  if (facts.pixel_mm && !request.sinogram) labels.pixel_mm = facts.pixel_mm->value;
  view_->set_image(image, labels);
  caption_->setText(caption(request));
}

QString ProjectionsPage::caption(const PictureRequest& request) const {
  const int index = request.index;
  if (request.sinogram)
    return QString("Detector row %1; the views run from top to bottom").arg(index);
  QStringList parts{QString("View %1 of %2").arg(index + 1).arg(request.raw->layout().views)};
  const auto& angles = model_.facts().angles_deg;
  if (angles && index < std::ssize(angles->value)) {
    parts << QString::number(angles->value[index] + 0.0, 'f', 2) + "°";
  }
  parts << qt_path(std_path(qt_text(request.raw->name(index))).filename());
  if (index < std::ssize(checks_) && checks_[index].fault != ViewFault::none) {
    parts << qt_text(checks_[index].reason);
  }
  return parts.join(" · ");
}

void ProjectionsPage::set_playing(bool playing) {
  play_->setIcon(icon(playing ? "pause" : "play"));
  if (playing) return player_.start();
  player_.stop();
}

void ProjectionsPage::go_to_view(int view) {
  kind_->setCurrentIndex(0);
  position_->setValue(view);
}

void ProjectionsPage::go_to_next_flag() {
  const int count = static_cast<int>(checks_.size());
  for (int step = 1; step <= count; ++step) {
    const int view = (position_->value() + step) % count;
    if (checks_[view].fault != ViewFault::none) return go_to_view(view);
  }
}

std::vector<ViewerModel*> ProjectionsPage::models() const { return {&view_->model()}; }

}  // namespace feldspar
