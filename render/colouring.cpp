#include "render/colouring.h"

#include <vtkImageBlend.h>
#include <vtkImageMapToColors.h>
#include <vtkLookupTable.h>

#include <algorithm>

#include "render/borrowed_image.h"

namespace feldspar {
namespace {

constexpr int label_colours = 10;

void map_through(vtkLookupTable* table, const float* values, const Image& like,
                 vtkImageMapToColors* filter) {
  table->SetNanColor(0, 0, 0, 0);
  filter->SetLookupTable(table);
  filter->SetInputData(borrowed_image(values, {like.columns, like.rows, 1}));
  output_of<std::uint8_t>(filter);
}

vtkSmartPointer<vtkLookupTable> window_table(ValueRange window, ColourMap map) {
  constexpr int levels = 256;
  auto table = vtkSmartPointer<vtkLookupTable>::New();
  table->SetNumberOfTableValues(levels);
  // So that a value gets the nearest level.
  constexpr double half_level = 0.5 / (levels - 1);
  table->SetTableRange(window.at(-half_level), window.at(1 + half_level));
  for (int level = 0; level < levels; ++level) {
    const Rgb colour = colour_at(map, level / (levels - 1.0));
    table->SetTableValue(level, colour.red, colour.green, colour.blue);
  }
  return table;
}

vtkSmartPointer<vtkLookupTable> label_table() {
  auto table = vtkSmartPointer<vtkLookupTable>::New();
  table->SetNumberOfTableValues(label_colours);
  table->SetTableRange(0, label_colours);
  table->SetHueRange(0.07, 0.97);
  table->SetSaturationRange(0.75, 0.75);
  table->SetAlphaRange(0.45, 0.45);
  table->Build();
  return table;
}

}  // namespace

void colourise(const Image& values, const Image& labels, ValueRange window, ColourMap map,
               std::span<std::uint8_t> pixels) {
  vtkNew<vtkImageMapToColors> greys, tints;
  map_through(window_table(window, map), values.pixels.data(), values, greys);
  vtkNew<vtkImageBlend> blend;
  blend->AddInputData(greys->GetOutput());
  std::vector<float> hues(labels.pixels.size());
  for (std::size_t n = 0; n < hues.size(); ++n) {
    const bool marked = labels.pixels[n] >= 0.5F && !std::isnan(values.pixels[n]);
    // Labels that follow each other get hues far apart.
    hues[n] = marked ? std::fmod(3 * (std::round(labels.pixels[n]) - 1), label_colours) + 0.5 : NAN;
  }
  if (!hues.empty()) {
    map_through(label_table(), hues.data(), labels, tints);
    blend->AddInputData(tints->GetOutput());
  }
  std::copy_n(output_of<std::uint8_t>(blend), pixels.size(), pixels.begin());
}

}  // namespace feldspar
