// feldspar-fuzz scan|volume PATH FILE SEED ROUNDS
//
// Damages FILE in each round, and opens PATH, which depends on it. Anything but success or an input
// error is a fault, and FILE is then left as the round made it.
#include <fmt/format.h>

#include <algorithm>
#include <cstdio>
#include <cstring>
#include <random>

#include "recon/base/os/system.h"
#include "recon/base/recorder.h"
#include "recon/io/input_file.h"
#include "recon/io/open_scan.h"
#include "recon/io/recipes/recipe.h"
#include "recon/io/volumes/volume_reader.h"
#include "recon/preprocess/job.h"

namespace feldspar {
namespace {

class Damage {
 public:
  explicit Damage(std::uint64_t seed) : random_(seed) {}

  std::string operator()(std::string bytes) {
    const bool text = bytes.find('\0') == std::string::npos;
    for (std::size_t count = 1 + below(4); count > 0 && !bytes.empty(); --count) {
      const std::size_t at = place_in(bytes);
      const std::size_t kind = below(16);
      if (kind == 0) {
        bytes.resize(at);
      } else if (kind == 1) {
        bytes.erase(at, below(40));
      } else if (kind == 2) {
        bytes.insert(at, bytes.substr(place_in(bytes), below(200)));
      } else if (kind < 7) {
        bytes[at] = static_cast<char>(below(256));
      } else if (text) {
        replace_number(bytes, at);
      } else {
        replace_word(bytes, at / 2 * 2);
      }
    }
    return bytes;
  }

 private:
  std::size_t below(std::size_t limit) { return random_() % limit; }

  /// Headers and directories are at a file's ends.
  std::size_t place_in(const std::string& bytes) {
    const std::size_t reach = std::min(bytes.size(), std::size_t{32} << (2 * below(8)));
    return below(3) > 0 ? below(reach) : bytes.size() - 1 - below(reach);
  }

  void replace_number(std::string& text, std::size_t at) {
    constexpr std::array numbers{"0",      "-1",  "1",   "16384", "100000", "2147483648", "1e308",
                                 "1e-308", "nan", "inf", "",      "0,5",    "-1e30",      "\n"};
    const std::size_t start = text.find_first_of("0123456789", at);
    if (start == std::string::npos) return;
    text.replace(start, text.find_first_not_of("0123456789.", start) - start,
                 numbers[below(numbers.size())]);
  }

  void replace_word(std::string& bytes, std::size_t at) {
    constexpr auto words = std::to_array<std::uint32_t>(
        {0, 1, 2, 16'384, 0xFFFF, 0x7FFF'FFFF, 0x8000'0000, 0xFFFF'FFFE, 0xFFFF'FFFF});
    const auto word =
        static_cast<std::uint32_t>(below(2) > 0 ? words[below(words.size())] : below(300));
    std::memcpy(&bytes[at], &word, std::min(sizeof word, bytes.size() - at));
  }

  std::mt19937_64 random_;
};

void use_scan(const fs::path& path) {
  const Recipe recipe = recipe_for(path);
  const Scan scan = open_scan(recipe.scan, recipe.options);
  for (const auto& images : {scan.projections, scan.flats, scan.darks}) {
    if (!images) continue;
    const StackLayout layout = images->layout();
    read_rows(*images, 0, {0, std::min(layout.rows, 64)});
    read_rows(*images, layout.views - 1, {layout.rows - 1, 1});
  }
  make_job(scan, recipe.options);
}

int fuzz(const std::vector<std::string>& arguments) {
  const fs::path path = arguments.at(2);
  const fs::path target = arguments.at(3);
  const std::string whole = File::open(target).read_up_to(0, INT32_MAX);
  const File file = File::open_for_writing(target);
  Damage damage(std::stoull(arguments.at(4)));
  int refused = 0;
  double slowest_s = 0;
  for (int rounds = std::stoi(arguments.at(5)); rounds > 0; --rounds) {
    const std::string bytes = damage(whole);
    file.resize(std::ssize(bytes));
    file.write_at(0, bytes);
    const double began_s = now_s();
    try {
      arguments[1] == "volume" ? static_cast<void>(read_volume(path)) : use_scan(path);
    } catch (const Error& error) {
      if (error.kind() != ErrorKind::input) throw;
      ++refused;
    }
    slowest_s = std::max(slowest_s, now_s() - began_s);
  }
  fmt::print("{{\"refused\": {}, \"slowest_s\": {}, \"peak_bytes\": {}}}\n", refused, slowest_s,
             peak_host_bytes());
  return 0;
}

}  // namespace
}  // namespace feldspar

int main(int count, char** arguments) {
  try {
    return feldspar::fuzz({arguments, arguments + count});
  } catch (const std::exception& error) {
    std::fprintf(stderr, "Fault: %s\n", error.what());
    return 1;
  }
}
