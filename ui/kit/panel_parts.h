#pragma once

#include <QCheckBox>
#include <QComboBox>
#include <QDoubleSpinBox>
#include <QFormLayout>
#include <functional>

// Controls that the viewer's panels are made of. Each reports only what the user does.
namespace feldspar {

class NumberBox : public QDoubleSpinBox {
 public:
  NumberBox(const QString& name, const QString& tip, const std::function<void(double)>& edited);

  /// Decimals and steps are chosen to suit numbers that vary by about `scale`.
  void show_value(double value, double scale, const QString& unit);

 protected:
  void wheelEvent(QWheelEvent* event) override;
};

QComboBox* choice_box(const QString& name, const QStringList& choices, const QString& tip,
                      const std::function<void(int)>& chosen);

QCheckBox* check_box(const QString& name, const QString& text, const QString& tip,
                     const std::function<void(bool)>& clicked);

QWidget* section_heading(const QString& text);
QFormLayout* panel_form(QWidget* parent);
/// Makes `content` fill `panel`, with a scroll bar when it is too tall.
void fill_scrolling(QWidget& panel, QWidget* content);

}  // namespace feldspar
