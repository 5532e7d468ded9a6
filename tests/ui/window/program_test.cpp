#include <gtest/gtest.h>

#include <QCoreApplication>
#include <QImage>
#include <QProcess>
#include <QTemporaryDir>

#include "tests/ui/support/bead_scan.h"
#include "ui/kit/qt_text.h"

namespace feldspar::testing {
namespace {

class Program : public ::testing::Test {
 protected:
  Program() {
    environment.insert("XDG_CONFIG_HOME", folder.path());
    write_bead_images(std_path(folder.filePath("Prüfling")), test_circle(48, 60));
  }

  /// The exit status, or -1 for a crash.
  int run(const QStringList& arguments) {
    QProcess process;
    process.setProcessEnvironment(environment);
    process.setWorkingDirectory(folder.path());
    process.start(QCoreApplication::applicationDirPath() + "/../bin/feldspar-workstation",
                  arguments);
    process.waitForFinished(120'000);
    messages = process.readAllStandardError().toStdString();
    return process.exitStatus() == QProcess::NormalExit ? process.exitCode() : -1;
  }

  /// Runs to a screenshot, which must show water: grey, in the top left of the four views.
  void expect_a_picture_of_the_ball() {
    ASSERT_EQ(
        run({"Prüfling", "--source-to-axis", "1000", "--source-to-detector", "1500", "--pixel",
             "8.333", "--arc", "-360", "--reconstruct", "--screenshot", "Bild ü.png"}),
        0)
        << messages;
    const QImage picture(folder.filePath("Bild ü.png"));
    int water = 0;
    for (int y = picture.height() / 8; y < picture.height() / 2; ++y) {
      for (int x = 0; x < 2 * picture.width() / 5; ++x) {
        const QRgb pixel = picture.pixel(x, y);
        water += qIsGray(pixel) && qGray(pixel) > 60 ? 1 : 0;
      }
    }
    EXPECT_GT(water, 20'000);
  }

  QTemporaryDir folder;
  QProcessEnvironment environment = QProcessEnvironment::systemEnvironment();
  std::string messages;
};

TEST_F(Program, ReconstructsOnAGermanDesktop) {
  if (QProcess::execute("localedef",
                        {"-i", "de_DE", "-f", "UTF-8", folder.filePath("de_DE.UTF-8")}) != 0) {
    GTEST_SKIP() << "There are no locale sources (the package locales).";
  }
  environment.insert("LOCPATH", folder.path());
  environment.insert("LC_ALL", "de_DE.UTF-8");
  expect_a_picture_of_the_ball();
}

TEST_F(Program, ReconstructsWhereOpenGlIsTooOld) {
  environment.insert("MESA_GL_VERSION_OVERRIDE", "2.1");
  expect_a_picture_of_the_ball();
}

TEST_F(Program, WithNoDisplayItSaysSoButCanStillTakeAScreenshot) {
  environment.remove("DISPLAY");
  environment.remove("QT_QPA_PLATFORM");
  EXPECT_EQ(run({}), 3);
  EXPECT_TRUE(messages.find("no display") != std::string::npos) << messages;
  expect_a_picture_of_the_ball();
}

TEST_F(Program, ExitStatusTellsBadInputFromAnUnwritableScreenshot) {
  EXPECT_EQ(run({"--pixel", "wide"}), 2);
  EXPECT_EQ(run({"Prüfling", "--geometry", "none.xml", "--screenshot", "a.png"}), 2);
  EXPECT_TRUE(messages.find("none.xml") != std::string::npos) << messages;
  EXPECT_FALSE(QImage(folder.filePath("a.png")).isNull());
  EXPECT_EQ(run({"--screenshot", "nowhere/a.png"}), 4);
}

}  // namespace
}  // namespace feldspar::testing
