#include "ui/pages/scan/volume_card.h"

#include <QLabel>
#include <QPushButton>

#include "ui/kit/layouts.h"
#include "ui/kit/theme.h"
#include "ui/kit/widgets.h"
#include "ui/session/jobs/result.h"
#include "ui/session/models/wording.h"

namespace feldspar {

VolumeCard::VolumeCard()
    : name_(wrapping(heading_label({}, 1.15))),
      facts_(wrapping(plain_label())),
      own_scan_(new QPushButton("Open Its Scan")),
      back_(new QPushButton("Back to the Open Scan")) {
  name_->setObjectName("volume name");
  own_scan_->setObjectName("open its scan");
  back_->setObjectName("back to scan");
  connect(own_scan_, &QPushButton::clicked, this, &VolumeCard::recipe_wanted);
  connect(back_, &QPushButton::clicked, this, &VolumeCard::form_wanted);
  auto* layout = vbox(this, {}, QMargins(6, 4, 6, 4));
  for (QWidget* part : std::initializer_list<QWidget*>{name_, facts_, own_scan_, back_})
    layout->addWidget(part);
  layout->addStretch();
}

void VolumeCard::show_volume(const Result& result, const QString& open_scan) {
  const Grid& grid = result.volume.grid();
  QStringList lines{QString("%1 voxels of %2 mm, over %3.")
                        .arg(size_text(grid.size))
                        .arg(grid.spacing.x, 0, 'g', 4)
                        .arg(extent_text(grid))};
  lines << (result.recipe
                ? "It was reconstructed from the scan " + scan_name(result.recipe->scan) + "."
                : "It has no recipe beside it, so its scan is not known.");
  if (!open_scan.isEmpty()) lines << "The open scan is another one: " + open_scan + ".";
  name_->setText(result.name);
  facts_->setText(lines.join("\n\n"));
  own_scan_->setVisible(result.recipe.has_value());
  back_->setVisible(!open_scan.isEmpty());
}

}  // namespace feldspar
