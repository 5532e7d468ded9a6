#include "ui/viewer/pictures/picture_files.h"

#include <QBuffer>
#include <QDialog>
#include <QDialogButtonBox>
#include <QPushButton>
#include <QSpinBox>

#include "recon/base/os/file.h"
#include "render/movie.h"
#include "ui/kit/layouts.h"
#include "ui/kit/panel_parts.h"
#include "ui/kit/qt_text.h"
#include "ui/kit/theme.h"
#include "ui/kit/widgets.h"

namespace feldspar {
namespace {

QSpinBox* whole_number_box(const char* name, int value, int least, int most, const QString& unit) {
  auto* box = named(new QSpinBox, name);
  box->setRange(least, most);
  box->setValue(value);
  box->setSuffix(' ' + unit);
  return box;
}

}  // namespace

void write_picture(Photographer::Setting setting, const ViewState& view, const PictureFile& request,
                   const std::stop_token& stop, const std::function<void(double)>& progress) {
  setting.white = request.white;
  Photographer photographer(std::move(setting), stop);
  if (request.seconds == 0) {
    QBuffer png;
    if (!photographer.take(view, request.motif, request.size).save(&png, "PNG"))
      throw std::bad_alloc();
    return replace_file(request.file, png.data().toStdString());
  }
  MovieShape shape{.columns = request.size.width() / 2 * 2, .rows = request.size.height() / 2 * 2};
  shape.frames = std::max(2, qRound(request.seconds * shape.frames_per_s));
  const QSize size(shape.columns, shape.rows);
  // A turn's last frame leads on to its first.
  const int steps = request.motif == Motif::scene ? shape.frames : shape.frames - 1;
  const auto paint = [&](int frame, std::span<std::uint8_t> pixels) {
    const ViewState moved = photographer.moved(view, request.motif, size, 1.0 * frame / steps);
    const QImage image =
        photographer.take(moved, request.motif, size).convertToFormat(QImage::Format_RGBX8888);
    std::copy_n(image.constBits(), pixels.size(), pixels.begin());
    progress((frame + 1.0) / shape.frames);
  };
  write_movie(request.file, shape, paint, stop);
}

std::optional<PictureFile> ask_for_picture(QWidget* parent, const PictureFile& start,
                                           bool has_scene) {
  const bool movie = start.seconds > 0;
  QDialog dialog(parent);
  dialog.setWindowTitle(movie ? "Save a Movie" : "Save a Picture");
  QComboBox* motif = named(new QComboBox, "motif");
  const QStringList names =
      movie ? QStringList{"Through the axial slices", "Through the coronal slices",
                          "Through the sagittal slices", "3D turntable"}
            : QStringList{"Axial slice", "Coronal slice", "Sagittal slice", "3D view", "All views"};
  for (int index = 0; index < names.size(); ++index) {
    if (has_scene || index != static_cast<int>(Motif::scene)) motif->addItem(names[index], index);
  }
  motif->setCurrentIndex(std::max(0, motif->findData(static_cast<int>(start.motif))));
  QSpinBox* width =
      whole_number_box("picture width", start.size.width(), 64,
                       movie ? MovieShape::longest_side : Photographer::longest_side, "px");
  QSpinBox* height =
      whole_number_box("picture height", start.size.height(), 64,
                       movie ? MovieShape::shorter_side : Photographer::longest_side, "px");
  QSpinBox* seconds =
      whole_number_box("movie length", qRound(start.seconds), movie ? 1 : 0, 600, "s");
  auto* white = named(new QCheckBox("White behind the 3D view"), "white");
  white->setChecked(start.white);
  auto* buttons = new QDialogButtonBox(QDialogButtonBox::Save | QDialogButtonBox::Cancel);
  buttons->button(QDialogButtonBox::Save)->setText("Save…");
  QObject::connect(buttons, &QDialogButtonBox::accepted, &dialog, &QDialog::accept);
  QObject::connect(buttons, &QDialogButtonBox::rejected, &dialog, &QDialog::reject);

  auto* form = new QFormLayout(&dialog);
  form->addRow("Show", motif);
  form->addRow("Size", hbox(nullptr, {{width, 1}, plain_label("×"), {height, 1}}));
  form->addRow("Length", seconds);
  form->setRowVisible(seconds, movie);
  form->addRow(QString(), white);
  form->setRowVisible(white, has_scene);
  form->addRow(buttons);
  if (dialog.exec() != QDialog::Accepted) return std::nullopt;
  const QString file =
      ask_save_path(parent, dialog.windowTitle(), movie ? "movie.mp4" : "picture.png",
                    movie ? "MP4 movie (*.mp4)" : "PNG picture (*.png)");
  if (file.isEmpty()) return std::nullopt;
  return PictureFile{.file = std_path(file),
                     .motif = static_cast<Motif>(motif->currentData().toInt()),
                     .size = {width->value(), height->value()},
                     .white = white->isChecked(),
                     .seconds = static_cast<double>(seconds->value())};
}

}  // namespace feldspar
