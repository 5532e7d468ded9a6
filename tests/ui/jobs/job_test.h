#pragma once

#include <gtest/gtest.h>

#include <QTemporaryDir>

#include "tests/ui/support/waiting.h"
#include "ui/kit/qt_text.h"

namespace feldspar::testing {

/// An event loop with no display, and a folder to write in.
class JobTest : public ::testing::Test {
 protected:
  std::filesystem::path in_folder(const char* name) const {
    return std_path(folder_.filePath(name));
  }

 private:
  int argc_ = 1;
  std::string program_ = "jobs_tests";
  char* argv_ = program_.data();
  QCoreApplication application_{argc_, &argv_};
  QTemporaryDir folder_;
};

}  // namespace feldspar::testing
