#pragma once

#include <QAbstractButton>
#include <QAbstractScrollArea>
#include <QAbstractSpinBox>
#include <QComboBox>
#include <QDebug>
#include <QLabel>
#include <QLineEdit>
#include <QScrollArea>
#include <QSplitterHandle>
#include <QStyle>
#include <QStyleOptionComboBox>
#include <QTabBar>
#include <QToolButton>

namespace feldspar::testing {

inline QString widget_name(const QWidget& widget) {
  QString name = QString(widget.metaObject()->className()).section("::", -1);
  for (const QString& word : {widget.objectName(), widget.property("text").toString().left(40)}) {
    if (!word.isEmpty()) name += " \"" + word + '"';
  }
  return name;
}

/// Whether a part of what the widget says cannot be seen.
inline bool cuts_its_text(const QWidget& widget) {
  const QFontMetrics font = widget.fontMetrics();
  if (widget.property("elides").toBool()) return widget.height() < font.height();
  if (const auto* label = qobject_cast<const QLabel*>(&widget)) {
    if (label->text().isEmpty()) return false;
    if (label->wordWrap()) return label->heightForWidth(label->width()) > label->height();
    return !label->rect().contains(QRect({}, label->sizeHint()));
  }
  if (const auto* box = qobject_cast<const QComboBox*>(&widget)) {
    QStyleOptionComboBox option;
    option.initFrom(box);
    const QRect field = box->style()->subControlRect(QStyle::CC_ComboBox, &option,
                                                     QStyle::SC_ComboBoxEditField, box);
    return font.horizontalAdvance(box->currentText()) > field.width();
  }
  if (const auto* edit = qobject_cast<const QLineEdit*>(&widget)) {
    return qobject_cast<QAbstractSpinBox*>(edit->parent()) != nullptr &&
           font.horizontalAdvance(edit->text()) > edit->width() - edit->textMargins().right();
  }
  const auto* button = qobject_cast<const QAbstractButton*>(&widget);
  // A tool bar or a row of tabs that lacks room shows a button that leads to the rest.
  if (button != nullptr && (button->objectName() == "qt_toolbar_ext_button" ||
                            qobject_cast<QTabBar*>(button->parent()) != nullptr))
    return true;
  return button != nullptr && !button->text().isEmpty() &&
         qobject_cast<QLineEdit*>(button->parent()) == nullptr &&
         button->minimumWidth() != button->maximumWidth() &&
         button->sizeHint().width() > button->width();
}

/// Every visible widget that overlaps another, reaches out of its parent, or cuts its text.
inline QStringList layout_faults(const QWidget& parent) {
  const auto* area = qobject_cast<const QAbstractScrollArea*>(parent.parentWidget());
  const bool scrolls = area != nullptr && area->viewport() == &parent;
  QStringList faults;
  QList<const QWidget*> siblings;
  for (const QWidget* widget : parent.findChildren<QWidget*>(Qt::FindDirectChildrenOnly)) {
    // A splitter's handle reaches under its neighbours, to be easier to catch.
    if (!widget->isVisible() || widget->isWindow() || widget->size().isEmpty() ||
        qobject_cast<const QSplitterHandle*>(widget) != nullptr)
      continue;
    const QString name = widget_name(*widget) + " in " + widget_name(parent);
    const QRect place = widget->geometry();
    if (scrolls ? place.width() > parent.width() : !parent.rect().contains(place))
      faults << name + " is clipped: " + QDebug::toString(place) + " in " +
                    QDebug::toString(parent.size());
    if (cuts_its_text(*widget)) faults << name + " cuts its text";
    for (const QWidget* other : siblings) {
      if (other->geometry().intersects(place)) faults << name + " overlaps " + widget_name(*other);
    }
    siblings << widget;
    faults << layout_faults(*widget);
  }
  return faults;
}

}  // namespace feldspar::testing
