#include "recon/cuda/device/card_choice.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "recon/base/text.h"

namespace feldspar {
namespace {

constexpr std::size_t most_workers = 64;

std::vector<int> numbers_in(std::string_view devices) {
  std::vector<int> numbers;
  for (const std::string_view word : split(devices, ",; \t")) {
    const double number = parse_number(word).value_or(-1);
    if (number < 0 || number > 9999 || number != std::floor(number) ||
        numbers.size() == most_workers) {
      throw input_error(
          fmt::format("\"{}\" is not a list of up to {} GPUs.", devices, most_workers),
          "Give --devices all, or the cards' numbers from 0, such as 0,2.");
    }
    numbers.push_back(static_cast<int>(number));
  }
  return numbers;
}

[[noreturn]] void refuse(int number, const std::vector<CudaDevice>& usable) {
  std::vector<std::string> names;
  names.reserve(usable.size());
  for (const CudaDevice& card : usable)
    names.push_back(fmt::format("{} ({})", card.index, card.name));
  throw input_error(fmt::format("This computer has no GPU {} that Feldspar can use.", number),
                    fmt::format("Choose --devices among {}.", fmt::join(names, ", ")));
}

}  // namespace

std::vector<CudaDevice> usable_cards(const CudaStatus& status) {
  std::vector<CudaDevice> cards = status.devices;
  std::erase_if(cards, [](const CudaDevice& card) { return card.code == KernelCode::none; });
  return cards;
}

std::vector<CudaDevice> chosen_cards(std::string_view devices, const CudaStatus& status) {
  const bool all = lower_case(trimmed(devices)) == "all";
  const std::vector<int> numbers = all ? std::vector<int>{} : numbers_in(devices);
  if (status.explanation) throw Error(*status.explanation);
  std::vector<CudaDevice> usable = usable_cards(status);
  if (all) return usable;
  if (numbers.empty()) return {*status.chosen_device()};
  std::vector<CudaDevice> cards;
  for (const int number : numbers) {
    const auto card = std::ranges::find(usable, number, &CudaDevice::index);
    if (card == usable.end()) refuse(number, usable);
    cards.push_back(*card);
  }
  return cards;
}

GpuTuning default_tuning(const CudaDevice& card) {
  // Where shared memory is small, shorter runs let more blocks share a multiprocessor; and before
  // Hopper the long ones spill registers.
  return {.tile_slices = card.shared_bytes >= 200 << 10 ? 64 : 32};
}

}  // namespace feldspar
