#include "recon/diagnostics/machine/nvml.h"

#include <gtest/gtest.h>

#include <cstdlib>

#include "recon/base/os/system.h"
#include "recon/diagnostics/machine/machine_text.h"

namespace feldspar {
namespace {

TEST(Nvml, AnOlderDriverIsReadAndWhatItLacksIsUnavailable) {
  // A library that is already loaded is the one that its bare name finds.
  ASSERT_NE(open_library(STAND_IN), nullptr);
  const std::vector<GpuReport> cards = nvml_cards();
  ASSERT_EQ(cards.size(), 1U);
  const GpuReport& card = cards.front();
  EXPECT_EQ(card.pci_bus_id, plain_bus_id("0000:3B:00.0"));
  EXPECT_EQ(card.power_limit_w, 80);
  EXPECT_EQ(card.default_power_limit_w, 115);
  EXPECT_EQ(card.sensors.performance_state, 8);
  EXPECT_TRUE(card.wddm);
  EXPECT_FALSE(card.mig || card.virtualised);
  EXPECT_EQ(card.max_pcie_generation, 3);
  EXPECT_EQ(card.sensors.temperature_c, 91);
  EXPECT_EQ(clock_events_text(card.sensors.clock_events), "too hot, power brake");
  EXPECT_EQ(reading_text(card.sensors.power_w, "W"), "unavailable");
  EXPECT_FALSE(card.sensors.processes);
  EXPECT_FALSE(nvml_driver_release());
}

TEST(Nvml, IsLeftAloneIfItIsSwitchedOff) {
  const auto cards_found = [](const char* refused) {
    setenv("FELDSPAR_NO_NVML", refused, 1);
    open_library(STAND_IN);
    return static_cast<int>(nvml_cards().size());
  };
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  EXPECT_EXIT(std::exit(cards_found("0")), ::testing::ExitedWithCode(1), "");
  EXPECT_EXIT(std::exit(cards_found("1")), ::testing::ExitedWithCode(0), "");
}

}  // namespace
}  // namespace feldspar
