#include "ui/pages/report/report_job.h"

#include <QImageReader>

#include "recon/io/input_file.h"
#include "ui/kit/qt_text.h"

namespace feldspar {
namespace {

Picture picture_of(const QImage& image) {
  const QImage plain = image.convertToFormat(QImage::Format_ARGB32_Premultiplied);
  const auto* pixels = reinterpret_cast<const std::uint32_t*>(plain.constBits());
  return {plain.width(), plain.height(), {pixels, pixels + plain.sizeInBytes() / 4}};
}

Picture read_logo(const QString& file) {
  QImageReader reader(file);
  reader.setDecideFormatFromContent(true);
  reader.setAutoTransform(true);
  if (reader.size().isValid())
    reader.setScaledSize(reader.size().scaled(1000, 1000, Qt::KeepAspectRatio).expandedTo({1, 1}));
  const QImage logo = reader.read();
  if (logo.isNull()) {
    throw bad_file(std_path(file),
                   "cannot be read as a logo: " + reader.errorString().toStdString(),
                   "Choose a PNG, JPEG or SVG file in the Report tab, or none.");
  }
  return picture_of(logo);
}

}  // namespace

ReportFiles write_report(const ReportJob& job, const std::stop_token& stop) {
  // The file dialog has asked about the PDF alone, so a JSON file with no PDF is kept.
  ReportFiles files = report_files(job.file, std::filesystem::exists(job.file));
  QaReport report = job.assessed ? *job.assessed : assess(job.subject, {}, stop);
  report.subject = job.subject;
  if (job.assessed) remeasure(report, report.quality.height_mm);
  report.limits = job.limits;
  report.sign_off = job.sign_off;
  report.with_quality = job.with_quality;
  if (!job.logo_file.isEmpty()) report.logo = read_logo(job.logo_file);

  Photographer::Setting setting = job.pictures;
  setting.white = true;
  // On paper, each picture is a third of the page's width.
  setting.lettering_side = 290;
  Photographer photographer(setting, stop);
  for (const Bookmark& bookmark : job.bookmarks) {
    if (!bookmark.in_report) continue;
    ReportView& view = report.views.emplace_back(ReportView{.name = bookmark.name});
    for (int kind = 0; kind < 3; ++kind)
      view.slices[kind] =
          picture_of(photographer.take(bookmark.view, static_cast<Motif>(kind), {720, 720}));
    if (photographer.has_scene(bookmark.view))
      view.scene = picture_of(photographer.take(bookmark.view, Motif::scene, {1800, 600}));
  }
  report.checksums = input_checksums(report.subject, stop);
  save_qa_report(report, files);
  return files;
}

}  // namespace feldspar
