// What the rest of the source relies on from every system's half of recon/base/os.

#include <gtest/gtest.h>

#include <algorithm>
#include <fstream>
#include <future>

#include "recon/base/os/file.h"
#include "recon/base/os/host.h"
#include "recon/base/os/system.h"
#include "tests/support/scratch_folder.h"

namespace feldspar {
namespace {

namespace fs = std::filesystem;

const std::vector<std::string> awkward_arguments{
    "child", "", "two words", "\"quoted\"", "C:\\a b\\", "\\\\\"", "Prüfling 試料"};
constexpr int arguments_arrived = 42;

std::string contents(const fs::path& path) { return File::open(path).read_up_to(0, 1000); }

class Files : public ::testing::Test {
 protected:
  testing::ScratchFolder folder;
  const fs::path path = folder / to_path("Prüfling 試料.bin");
};

TEST_F(Files, KeepTheirNamesInAnyScript) {
  replace_file(path, "first");
  replace_file(path, "second", Flush::no);
  flush_folder(folder.path());
  evict_from_cache(path);
  EXPECT_EQ(contents(path), "second");
  for (const auto& entry : fs::directory_iterator(folder.path())) {
    EXPECT_EQ(path_text(entry.path().filename()), "Prüfling 試料.bin");
  }
  // Other libraries are given names as UTF-8.
  EXPECT_TRUE(std::ifstream(path_text(path).c_str()).good());
}

TEST_F(Files, AreWrittenPastFourGigabytesByManyThreads) {
  constexpr std::int64_t start = (std::int64_t{1} << 32) + 5;
  const File file = File::open_for_writing(path);
  std::vector<std::future<void>> writers;
  writers.reserve(4);
  for (char letter = 'a'; letter <= 'd'; ++letter) {
    writers.push_back(std::async(std::launch::async, [&file, letter] {
      for (int at = letter - 'a'; at < 400; at += 4) file.write_at(start + at, {&letter, 1});
    }));
  }
  for (auto& writer : writers) writer.get();
  EXPECT_EQ(file.size(), start + 400);
  EXPECT_EQ(File::open(path).read_up_to(start + 394, 100), "cdabcd");
  file.resize(3);
  EXPECT_EQ(contents(path), std::string(3, '\0'));
}

TEST_F(Files, NameTheirFailures) {
  const auto failure = [](const std::function<void()>& action) {
    try {
      action();
    } catch (const Error& error) {
      return std::pair(error.kind(), std::string(error.what()));
    }
    return std::pair(ErrorKind::interrupted, std::string());
  };
  const auto missing = failure([&] { File::open(path); });
  EXPECT_EQ(missing.first, ErrorKind::input);
  EXPECT_TRUE(missing.second.starts_with("Cannot open " + path_text(path))) << missing.second;
  EXPECT_EQ(failure([&] { replace_file(path / "below", ""); }).first, ErrorKind::output);

  replace_file(path, "short");
  std::array<std::byte, 6> bytes{};
  EXPECT_TRUE(failure([&] { File::open(path).read_at(0, bytes); }).second.ends_with("5 bytes."));
}

TEST_F(Files, HaveOneLockWhichKeepsNobodyFromReading) {
  const File second = File::open_for_writing(path);
  {
    const File first = File::open_for_writing(path);
    ASSERT_TRUE(first.try_lock());
    first.write_at(0, "held");
    EXPECT_FALSE(second.try_lock());
    EXPECT_EQ(contents(path), "held");
  }
  EXPECT_TRUE(second.try_lock());
}

TEST_F(Files, CanBeRenamedAndRemovedWhileOpen) {
  replace_file(folder / "output", "old");
  const File file = File::open_for_writing(path);
  file.write_at(0, "new");
  EXPECT_TRUE(file.still_at_path());
  fs::rename(path, folder / "output");
  EXPECT_EQ(contents(folder / "output"), "new");
  EXPECT_FALSE(file.still_at_path());
  replace_file(path, "another");
  EXPECT_FALSE(file.still_at_path());

  {
    const File removed = File::open(path);
    fs::remove(path);
    EXPECT_EQ(removed.read_up_to(0, 100), "another");
  }
  EXPECT_FALSE(fs::exists(path));
}

TEST_F(Files, LeaveNothingIfTemporary) {
  {
    const File one = File::temporary(folder.path());
    const File other = File::temporary(folder.path());
    one.write_at(0, "one");
    other.write_at(0, "other");
    EXPECT_EQ(one.read_up_to(0, 100), "one");
  }
  EXPECT_TRUE(fs::is_empty(folder.path()));
}

TEST(System, GivesZeroedPagesAndCountsThem) {
  constexpr std::size_t bytes = 64 << 20;
  auto* memory = static_cast<char*>(map_pages(bytes));
  ASSERT_NE(memory, nullptr);
  memory[4096] = 7;
  populate_pages(memory, bytes);
  EXPECT_EQ(std::string_view(memory, 3 * 4096).find_last_not_of('\0'), 4096);
  std::fill_n(memory, bytes, 1);
  EXPECT_GE(process_usage().resident_bytes, bytes);
  unmap_pages(memory, bytes);
  EXPECT_GE(peak_host_bytes(), bytes);
  EXPECT_EQ(map_pages(std::size_t{1} << 60), nullptr);
}

TEST(System, LoadsLibraries) {
  EXPECT_EQ(open_library("no-such-library"), nullptr);
  const bool windows = operating_system_name().starts_with("Windows");
  void* library = open_library(windows ? "ucrtbase.dll" : "libm.so.6");
  ASSERT_NE(library, nullptr);
  EXPECT_EQ(reinterpret_cast<double (*)(double)>(find_symbol(library, "sqrt"))(9), 3);
  EXPECT_EQ(find_symbol(library, "no_such_function"), nullptr);
}

TEST(System, DescribesThisComputer) {
  const HostMemory memory = host_memory();
  EXPECT_GT(memory.available_bytes, 0);
  EXPECT_LE(memory.available_bytes, memory.total_bytes);
  EXPECT_GE(online_processors(), 1);
  EXPECT_NE(processor_name(), "");
  EXPECT_NE(file_system_type(fs::temp_directory_path() / "not yet made"), "");
  EXPECT_TRUE(state_folder().is_absolute());
  EXPECT_NE(personal_names().at(0), "");
}

TEST(System, StartsThisProgramWithAnyArguments) {
  EXPECT_EQ(run_this_program(awkward_arguments), arguments_arrived);
}

}  // namespace
}  // namespace feldspar

int main(int count, char** arguments) {
  if (const std::vector<std::string> words(arguments + 1, arguments + count);
      !words.empty() && words.front() == "child") {
    return words == feldspar::awkward_arguments ? feldspar::arguments_arrived : 1;
  }
  testing::InitGoogleTest(&count, arguments);
  return RUN_ALL_TESTS();
}
