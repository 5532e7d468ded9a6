#include "ui/window/preferences.h"

#include <QDialog>
#include <QDialogButtonBox>

#include "ui/kit/panel_parts.h"
#include "ui/kit/preferences.h"

namespace feldspar {
namespace {

// In the order of Theme.
const QStringList theme_names{"system", "light", "dark"};

}  // namespace

QStringList recent_paths() { return QSettings().value("recent").toStringList(); }

void add_recent_path(const QString& path) {
  QStringList paths = recent_paths();
  paths.removeAll(path);
  paths.prepend(path);
  QSettings().setValue("recent", paths.mid(0, 10));
}

Theme saved_theme() {
  const auto index = theme_names.indexOf(QSettings().value("theme").toString());
  return index < 0 ? Theme::system : static_cast<Theme>(index);
}

void save_theme(Theme theme) {
  QSettings().setValue("theme", theme_names[static_cast<int>(theme)]);
}

void show_preferences(QWidget& parent) {
  QDialog dialog(&parent);
  dialog.setWindowTitle("Preferences");
  auto* form = new QFormLayout(&dialog);
  QComboBox* theme = choice_box("theme", {"As the system", "Light", "Dark"}, {}, [](int index) {
    save_theme(static_cast<Theme>(index));
    apply_theme(saved_theme());
  });
  theme->setCurrentIndex(static_cast<int>(saved_theme()));
  form->addRow("Theme", theme);
  for (const auto& [preference, text] :
       {std::pair{preferences::linked_zoom, "Zoom the three slices together"},
        {preferences::folding_form, "Fold the scan's form away while inspecting a volume"},
        {preferences::opening_profiler, "Open the profiler when it finds what slows a run"},
        {preferences::remembering_settings, "Remember what was typed for each scan's folder"}}) {
    QCheckBox* box =
        check_box(preference.key, text, {}, [kept = preference](bool on) { kept.set(on); });
    box->setChecked(preference.get());
    form->addRow(box);
  }
  auto* buttons = new QDialogButtonBox(QDialogButtonBox::Close);
  QObject::connect(buttons, &QDialogButtonBox::rejected, &dialog, &QDialog::reject);
  form->addRow(buttons);
  dialog.exec();
}

}  // namespace feldspar
