#include "tests/ui/jobs/job_test.h"
#include "ui/session/jobs/machine_model.h"

namespace feldspar::testing {
namespace {

using Tuning = JobTest;

TEST_F(Tuning, TheTuneButtonsJobReportsItsStepsAndSavesTheBest) {
  qputenv("XDG_STATE_HOME", QFile::encodeName(qt_path(in_folder("state"))));
  MachineModel model;
  model.refresh();
  ASSERT_TRUE(wait_until([&] { return model.checkup().has_value(); }));
  if (!model.can_tune()) GTEST_SKIP() << "There is no usable GPU.";

  int trials = 0;
  bool tuned = false;
  QObject::connect(&model, &MachineModel::changed,
                   [&] { trials += model.status().startsWith("Tried") ? 1 : 0; });
  QObject::connect(&model, &MachineModel::tuned, &model, [&] { tuned = true; });
  model.tune();
  ASSERT_TRUE(wait_until([&] { return !model.busy(); }));
  QCoreApplication::processEvents();
  EXPECT_TRUE(tuned);
  EXPECT_TRUE(model.status().startsWith("Tuned for the")) << qPrintable(model.status());
  EXPECT_GT(trials, 1);
  EXPECT_FALSE(std::filesystem::is_empty(in_folder("state") / "feldspar"));
}

}  // namespace
}  // namespace feldspar::testing
