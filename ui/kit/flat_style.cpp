#include "ui/kit/flat_style.h"

#include <QAbstractSpinBox>
#include <QPainter>
#include <QStyleOption>

#include "ui/kit/theme.h"

namespace feldspar {
namespace {

/// The shapes that the controls are made of, in the colours of one's state.
class Shapes {
 public:
  Shapes(QPainter& painter, const QStyleOption& option) : painter_(painter), option_(option) {
    painter.save();
    painter.setRenderHint(QPainter::Antialiasing);
  }
  Shapes(const Shapes&) = delete;
  Shapes& operator=(const Shapes&) = delete;
  ~Shapes() { painter_.restore(); }

  bool is(QStyle::State flags) const { return option_.state.testAnyFlags(flags); }
  bool hovered() const { return is(QStyle::State_MouseOver) && is(QStyle::State_Enabled); }
  QColor colour(QPalette::ColorRole role, double opacity = 1) const {
    QColor result = option_.palette.color(role);
    result.setAlphaF(static_cast<float>(opacity));
    return result;
  }
  QColor accent() const {
    return colour(is(QStyle::State_Enabled) ? QPalette::Highlight : QPalette::Mid);
  }

  void fill(const QRectF& rect, const QColor& ink) const { painter_.fillRect(rect, ink); }
  void box(const QRectF& rect, const QColor& inside, const QColor& edge = Qt::transparent,
           double radius = 4) const {
    painter_.setPen(edge);
    painter_.setBrush(inside);
    painter_.drawRoundedRect(rect.adjusted(0.5, 0.5, -0.5, -0.5), radius, radius);
  }
  void line(QPointF centre, const QPolygonF& points, const QColor& ink) const {
    painter_.setPen(QPen(ink, 1.5, Qt::SolidLine, Qt::RoundCap, Qt::RoundJoin));
    painter_.drawPolyline(points.translated(centre));
  }
  void chevron(const QRectF& rect, double down, double size = 3.5) const {
    const double rise = down * size / 2;
    line(rect.center(), {{-size, -rise}, {0, rise}, {size, -rise}},
         colour(QPalette::Text, is(QStyle::State_Enabled) ? 0.7 : 0.3));
  }

  void button(bool raised, bool primary = false) const {
    const bool keyed = is(QStyle::State_HasFocus) && is(QStyle::State_KeyboardFocusChange);
    if (raised) box(option_.rect, colour(QPalette::Button, is(QStyle::State_Enabled) ? 1 : 0.5));
    if (primary || is(QStyle::State_On)) box(option_.rect, colour(QPalette::Highlight, 0.35));
    const double wash = is(QStyle::State_Sunken) ? 0.18 : hovered() ? 0.09 : 0;
    box(option_.rect, colour(QPalette::Text, wash), keyed ? accent() : QColor(Qt::transparent));
  }
  void field() const {
    box(option_.rect, colour(QPalette::Base, is(QStyle::State_Enabled) ? 1 : 0.4),
        is(QStyle::State_HasFocus) ? accent() : colour(QPalette::Mid));
  }
  void tick_box() const {
    const bool on = is(QStyle::State_On);
    box(option_.rect, on ? accent() : colour(QPalette::Base),
        on ? accent() : colour(QPalette::Text, is(QStyle::State_HasFocus) ? 0.9 : 0.4), 3);
    if (on) line(QRectF(option_.rect).center(), {{-3, 0}, {-1, 2.5}, {3, -2.5}}, Qt::white);
  }

 private:
  QPainter& painter_;
  const QStyleOption& option_;
};

void draw_slider(const Shapes& shapes, const QRectF& groove, const QRectF& handle) {
  const bool level = shapes.is(QStyle::State_Horizontal);
  const QPointF at = level ? QPointF(handle.center().x(), groove.center().y())
                           : QPointF(groove.center().x(), handle.center().y());
  const QRectF track = level ? QRectF(groove.left(), at.y() - 2, groove.width(), 4)
                             : QRectF(at.x() - 2, groove.top(), 4, groove.height());
  shapes.box(track, shapes.colour(QPalette::Mid), Qt::transparent, 2);
  const double radius = shapes.hovered() || shapes.is(QStyle::State_HasFocus) ? 7 : 6;
  shapes.box({at - QPointF(radius, radius), at + QPointF(radius, radius)}, shapes.accent(),
             Qt::transparent, radius);
}

}  // namespace

int FlatStyle::styleHint(StyleHint hint, const QStyleOption* option, const QWidget* widget,
                         QStyleHintReturn* data) const {
  if (hint == SH_DialogButtonBox_ButtonsHaveIcons || hint == SH_EtchDisabledText) return 0;
  return QProxyStyle::styleHint(hint, option, widget, data);
}

int FlatStyle::pixelMetric(PixelMetric metric, const QStyleOption* option,
                           const QWidget* widget) const {
  if (metric == PM_ScrollBarExtent) return 11;
  if (metric == PM_DockWidgetSeparatorExtent) return 4;
  if (metric == PM_TabBarTabHSpace) return 18;
  return QProxyStyle::pixelMetric(metric, option, widget);
}

QSize FlatStyle::sizeFromContents(ContentsType type, const QStyleOption* option, const QSize& size,
                                  const QWidget* widget) const {
  const auto* button = qstyleoption_cast<const QStyleOptionToolButton*>(option);
  // Fusion draws the mark of a button's menu over its text.
  const bool marked = type == CT_ToolButton && button &&
                      button->features & QStyleOptionToolButton::HasMenu &&
                      !(button->features & QStyleOptionToolButton::MenuButtonPopup);
  return QProxyStyle::sizeFromContents(type, option, size, widget) + QSize(marked ? 14 : 0, 0);
}

QIcon FlatStyle::standardIcon(StandardPixmap which, const QStyleOption* option,
                              const QWidget* widget) const {
  switch (which) {
    case SP_ArrowBack: return icon("back");
    case SP_ArrowForward: return icon("forward");
    case SP_FileDialogToParent: return icon("up");
    case SP_FileDialogNewFolder: return icon("add");
    case SP_FileDialogListView: return icon("view-grid");
    case SP_FileDialogDetailedView: return icon("queue");
    case SP_MessageBoxInformation:
    case SP_MessageBoxQuestion: return icon("info", Tone::accent);
    case SP_MessageBoxWarning: return icon("warning", Tone::warning);
    case SP_MessageBoxCritical: return icon("error", Tone::error);
    default: return QProxyStyle::standardIcon(which, option, widget);
  }
}

void FlatStyle::drawPrimitive(PrimitiveElement element, const QStyleOption* option,
                              QPainter* painter, const QWidget* widget) const {
  const Shapes shapes(*painter, *option);
  const auto* button = qstyleoption_cast<const QStyleOptionButton*>(option);
  const auto* frame = qstyleoption_cast<const QStyleOptionFrame*>(option);
  switch (element) {
    case PE_PanelButtonCommand:
      return shapes.button(true, button && button->features & QStyleOptionButton::DefaultButton);
    case PE_PanelButtonTool:
    case PE_IndicatorButtonDropDown: return shapes.button(!shapes.is(State_AutoRaise));
    case PE_PanelLineEdit:
      if (frame && frame->lineWidth > 0) return shapes.field();
      // An editor within a list must hide the text under it.
      if (widget && !qobject_cast<QAbstractSpinBox*>(widget->parent()))
        shapes.fill(option->rect, shapes.colour(QPalette::Base));
      return;
    case PE_IndicatorCheckBox:
    case PE_IndicatorItemViewItemCheck: return shapes.tick_box();
    case PE_IndicatorArrowDown: return shapes.chevron(option->rect, 1, 3);
    case PE_IndicatorToolBarSeparator:
      return shapes.fill({option->rect.center().x() + 0.0, option->rect.y() + 6.0, 1,
                          option->rect.height() - 12.0},
                         shapes.colour(QPalette::Mid));
    case PE_Frame:
      return shapes.box(option->rect, Qt::transparent, shapes.colour(QPalette::Mid, 0.6), 0);
    case PE_FrameTabBarBase:
    case PE_FrameTabWidget:
    case PE_FrameFocusRect:
    case PE_FrameStatusBarItem:
    case PE_IndicatorDockWidgetResizeHandle: return;
    default: QProxyStyle::drawPrimitive(element, option, painter, widget);
  }
}

void FlatStyle::drawControl(ControlElement element, const QStyleOption* option, QPainter* painter,
                            const QWidget* widget) const {
  const Shapes shapes(*painter, *option);
  const QRectF rect = option->rect;
  switch (element) {
    case CE_TabBarTabShape:
      if (shapes.hovered()) shapes.box(rect, shapes.colour(QPalette::Text, 0.07));
      if (shapes.is(State_Selected))
        shapes.fill({rect.x() + 4, rect.bottom() - 2, rect.width() - 8, 2},
                    tone_colour(Tone::accent));
      return;
    case CE_HeaderSection:
    case CE_HeaderEmptyArea:
      shapes.fill(rect, shapes.colour(QPalette::Base));
      return shapes.fill({rect.x(), rect.bottom() - 1, rect.width(), 1},
                         shapes.colour(QPalette::Mid));
    case CE_MenuBarItem:
      shapes.fill(rect, shapes.colour(QPalette::Window));
      if (shapes.is(State_Selected)) shapes.box(rect, shapes.colour(QPalette::Text, 0.12));
      // NOLINTNEXTLINE(bugprone-parent-virtual-call): Fusion would add its rule under the bar.
      return QCommonStyle::drawControl(element, option, painter, widget);
    case CE_MenuBarEmptyArea: return shapes.fill(rect, shapes.colour(QPalette::Window));
    case CE_ProgressBarGroove: return shapes.box(rect, shapes.colour(QPalette::Button));
    case CE_ProgressBarContents: {
      const auto& bar = *qstyleoption_cast<const QStyleOptionProgressBar*>(option);
      const bool known = bar.maximum > bar.minimum;
      const double share =
          known ? 1.0 * (bar.progress - bar.minimum) / (bar.maximum - bar.minimum) : 1;
      return shapes.box(
          {rect.topLeft(), QSizeF(std::max(1.0, share * rect.width()), rect.height())},
          shapes.colour(QPalette::Highlight, known ? 1 : 0.35));
    }
    case CE_ToolBar:
    case CE_Splitter: return;
    default:
      painter->setRenderHint(QPainter::Antialiasing, false);
      QProxyStyle::drawControl(element, option, painter, widget);
  }
}

void FlatStyle::drawComplexControl(ComplexControl control, const QStyleOptionComplex* option,
                                   QPainter* painter, const QWidget* widget) const {
  const Shapes shapes(*painter, *option);
  const auto part = [&](SubControl which) {
    return QRectF(subControlRect(control, option, which, widget));
  };
  switch (control) {
    case CC_ComboBox: shapes.button(true); return shapes.chevron(part(SC_ComboBoxArrow), 1);
    case CC_SpinBox:
      shapes.field();
      if (qstyleoption_cast<const QStyleOptionSpinBox*>(option)->buttonSymbols ==
          QAbstractSpinBox::NoButtons)
        return;
      shapes.chevron(part(SC_SpinBoxUp).translated(0, 1), -1, 2.5);
      return shapes.chevron(part(SC_SpinBoxDown).translated(0, -1), 1, 2.5);
    case CC_ScrollBar:
      shapes.fill(option->rect, shapes.colour(QPalette::Window));
      return shapes.box(part(SC_ScrollBarSlider).adjusted(2, 2, -2, -2),
                        shapes.colour(QPalette::Text, shapes.hovered() ? 0.45 : 0.25),
                        Qt::transparent, 3);
    case CC_Slider: return draw_slider(shapes, part(SC_SliderGroove), part(SC_SliderHandle));
    default: QProxyStyle::drawComplexControl(control, option, painter, widget);
  }
}

}  // namespace feldspar
