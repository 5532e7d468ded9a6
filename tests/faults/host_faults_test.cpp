// A run from files to a file, with a fault at one allocation, read or write after another.

#include <fmt/format.h>

#include "recon/base/os/file.h"
#include "recon/io/open_scan.h"
#include "recon/io/recipes/recipe.h"
#include "recon/io/volumes/volume_reader.h"
#include "recon/io/writers/volume_writer.h"
#include "recon/simulate/simulation.h"
#include "tests/engine/on_backend.h"
#include "tests/faults/injection.h"
#include "tests/support/scratch_folder.h"

namespace feldspar::testing {
namespace {

namespace fs = std::filesystem;

struct Case {
  Call call;
  const char* output;
};

class Faults : public ::testing::TestWithParam<Case> {
 protected:
  Faults() {
    write_simulation(scan_.path(), {.detector = {24, 24}, .views = 8});
    options_ = recipe_for(scan_.path()).options;
    options_.backend = BackendChoice::cpu;
    options_.size = {16, 16, 48};
    options_.spacing_mm = {12, 12, 4};
    options_.memory_limit_bytes = 48'000;
    // More would make blocks that come and go with the pool's threads, and calls in any order.
    options_.threads = 1;
  }

  fs::path output() const { return outputs_ / GetParam().output; }

  void run() const {
    const Scan scan = open_scan(scan_.path(), options_);
    const auto sink = open_volume_sink(output(), {.overwrite = true, .resume = true});
    Reconstructor().run(scan, options_, *sink);
  }

  /// False if the run failed, as it should have: with what the command line can explain.
  bool survives(std::int64_t number) const {
    const Injection injection(GetParam().call, number);
    try {
      run();
      return true;
    } catch (const Error& error) {
      EXPECT_FALSE(error.remedy().empty()) << error.what();
      if (GetParam().call == Call::write) {
        EXPECT_EQ(error.kind(), ErrorKind::output) << error.what();
      }
    } catch (const std::bad_alloc&) {
      EXPECT_EQ(GetParam().call, Call::allocation);
    }
    return false;
  }

  void remove_outputs() const {
    fs::remove_all(outputs_.path());
    fs::create_directory(outputs_.path());
  }

 private:
  ScratchFolder scan_;
  ScratchFolder outputs_;
  Options options_;
};

TEST_P(Faults, GiveACleanErrorLeakNothingAndCanBeResumed) {
  run();
  const Volume whole = read_volume(output());
  remove_outputs();
  ASSERT_TRUE(survives(-1));
  const std::vector<std::int64_t> numbers = numbers_to_try(Injection::calls());
  ASSERT_GE(numbers.size(), 12);

  std::size_t failures = 0;
  for (const std::int64_t number : numbers) {
    SCOPED_TRACE(number);
    remove_outputs();
    const Holdings before = holdings();
    const bool survived = survives(number);
    ASSERT_EQ(holdings(), before);
    failures += survived ? 0 : 1;
    if (fs::exists(output())) {
      ASSERT_EQ(largest_difference(read_volume(output()), whole), 0);
    }
    if (!survived) run();
    ASSERT_EQ(largest_difference(read_volume(output()), whole), 0);
  }
  EXPECT_GT(failures, numbers.size() / 2);
  RecordProperty("faults", static_cast<int>(numbers.size()));
}

std::string case_name(const ::testing::TestParamInfo<Case>& each) {
  constexpr std::array calls{"", "allocation", "read", "write"};
  return fmt::format("{}_{}", calls[static_cast<int>(each.param.call)], &each.param.output[2]);
}

constexpr std::array cases{Case{Call::allocation, "v.mha"}, Case{Call::allocation, "v.zarr"},
                           Case{Call::read, "v.mha"},       Case{Call::read, "v.dcm"},
                           Case{Call::write, "v.mhd"},      Case{Call::write, "v.zarr"}};
INSTANTIATE_TEST_SUITE_P(, Faults, ::testing::ValuesIn(cases), case_name);

}  // namespace
}  // namespace feldspar::testing
