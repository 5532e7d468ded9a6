// Scans a ball of 0.02/mm and 30 mm radius, reconstructs it, and prints values along a radius.
#include <feldspar/feldspar.h>

#include <algorithm>
#include <cmath>
#include <cstdio>

int main() try {
  const int side = 128, views = 180;
  std::vector<float> pixels(side * side * views);
  for (int i = 0; i < std::ssize(pixels); ++i) {
    const double on_detector_mm = std::hypot(i % side - 63.5, i / side % side - 63.5);
    const double miss_mm = 500 * on_detector_mm / std::hypot(on_detector_mm, 750);
    pixels[i] = 0.02 * 2 * std::sqrt(std::max(0.0, 30 * 30 - miss_mm * miss_mm));
  }
  const auto scan = feldspar::Scan::circular({.pixels = pixels, .columns = side, .rows = side});

  feldspar::Options options;
  options.set("source-to-axis", 500).set("source-to-detector", 750).set("pixel", 1).set("arc", 360);
  options.set("size", {81, 81, 81}).set("spacing", 1).set("window", "hann");

  feldspar::Reconstructor reconstructor;
  reconstructor.on_note([](const auto& note) { std::puts(note.message.c_str()); });
  const feldspar::Volume volume = reconstructor.to_memory(scan, options);
  for (const int x : {0, 25, 35}) std::printf("%d mm: %.5f\n", x, volume.at(40 + x, 40, 40));
} catch (const feldspar::Error& error) {
  std::fprintf(stderr, "%s\n%s\n", error.what(), error.remedy().c_str());
  return 1;
}
