#include "recon/engine/tuning_store.h"

#include <fmt/format.h>

#include <fstream>
#include <nlohmann/json.hpp>

#include "recon/base/os/file.h"
#include "recon/base/os/host.h"
#include "recon/base/version.h"
#include "recon/cuda/device/device_query.h"

namespace feldspar {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(GpuTuning, tile_slices, texture_slices, texture_block_width,
                                   batch_views, filter_mebibytes)

namespace {

constexpr int format_version = 1;

std::filesystem::path store_path() { return state_folder() / "tuning.json"; }

nlohmann::json stored_cards() {
  const auto store = nlohmann::json::parse(std::ifstream(store_path()), nullptr, false);
  const bool readable = store.is_object() &&
                        store.value("format_version", nlohmann::json()) == format_version &&
                        store.value("cards", nlohmann::json()).is_object();
  return readable ? store.at("cards") : nlohmann::json::object();
}

bool is_possible(const GpuTuning& tuning) {
  const auto among = [](int value, std::initializer_list<int> allowed) {
    return std::ranges::count(allowed, value) > 0;
  };
  return among(tuning.tile_slices, {0, 32, 64}) && among(tuning.texture_slices, {8, 16, 32}) &&
         among(tuning.texture_block_width, {4, 8, 16, 32}) && tuning.batch_views >= 1 &&
         tuning.batch_views <= 64 && tuning.filter_mebibytes >= 1 &&
         tuning.filter_mebibytes <= 1024;
}

}  // namespace

std::string tuning_key(const CudaDevice& card) {
  return fmt::format("{}, driver for CUDA {}, Feldspar {}", card.name, cuda_status().driver_version,
                     program_version());
}

std::string current_tuning_key() {
  const CudaStatus& status = cuda_status();
  return status.explanation ? "" : tuning_key(*status.chosen_device());
}

std::optional<GpuTuning> saved_tuning(const std::string& key) {
  try {
    const auto tuning = stored_cards().at(key).get<GpuTuning>();
    return is_possible(tuning) ? std::optional(tuning) : std::nullopt;
  } catch (const nlohmann::json::exception&) {
    return std::nullopt;
  }
}

void save_tuning(const std::string& key, const GpuTuning& tuning) {
  nlohmann::json cards = stored_cards();
  cards[key] = tuning;
  std::error_code reported_by_the_write;
  std::filesystem::create_directories(state_folder(), reported_by_the_write);
  replace_file(store_path(),
               nlohmann::json{{"format_version", format_version}, {"cards", cards}}.dump(2) + "\n");
}

std::string tuning_text(const GpuTuning& tuning) {
  return fmt::format(
      "{}, texture runs of {} in blocks {} wide, {} views a launch, filtering {} MiB at once",
      tuning.tile_slices > 0 ? fmt::format("tile runs of {}", tuning.tile_slices) : "no tiles",
      tuning.texture_slices, tuning.texture_block_width, tuning.batch_views,
      tuning.filter_mebibytes);
}

}  // namespace feldspar
