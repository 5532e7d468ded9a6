#pragma once

#include <QBoxLayout>

namespace feldspar {

/// A widget or a layout, with its share of the spare room.
struct Cell {
  Cell() = default;
  Cell(QWidget* part, int share = 0, Qt::Alignment side = {})
      : widget(part), stretch(share), alignment(side) {}
  Cell(QLayout* part, int share = 0) : layout(part), stretch(share) {}

  QWidget* widget = nullptr;
  QLayout* layout = nullptr;
  int stretch = 0;
  Qt::Alignment alignment;
};

/// Takes up the spare room.
inline constexpr Cell spring;

/// `parent` is null for a layout within another.
template <typename Box>
Box* box_layout(QWidget* parent, std::initializer_list<Cell> cells,
                const std::optional<QMargins>& margins, int spacing) {
  auto* box = new Box(parent);
  if (margins) box->setContentsMargins(*margins);
  box->setSpacing(spacing);
  for (const Cell& cell : cells) {
    if (cell.widget != nullptr)
      box->addWidget(cell.widget, cell.stretch, cell.alignment);
    else if (cell.layout != nullptr)
      box->addLayout(cell.layout, cell.stretch);
    else
      box->addStretch();
  }
  return box;
}

inline QHBoxLayout* hbox(QWidget* parent, std::initializer_list<Cell> cells,
                         const std::optional<QMargins>& margins = {}, int spacing = -1) {
  return box_layout<QHBoxLayout>(parent, cells, margins, spacing);
}
inline QVBoxLayout* vbox(QWidget* parent, std::initializer_list<Cell> cells,
                         const std::optional<QMargins>& margins = {}, int spacing = -1) {
  return box_layout<QVBoxLayout>(parent, cells, margins, spacing);
}

}  // namespace feldspar
