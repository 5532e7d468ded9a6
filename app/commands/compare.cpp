#include "recon/diagnostics/report/compare.h"

#include <fmt/format.h>

#include "app/commands.h"
#include "recon/base/os/file.h"
#include "recon/diagnostics/report/report_files.h"
#include "recon/diagnostics/report/report_text.h"

namespace feldspar {
namespace {

struct CompareArguments {
  std::string a;
  std::string b;
  bool json = false;
};

void compare_files(const CompareArguments& arguments) {
  const RunReport a = load_report(to_path(arguments.a));
  const RunReport b = load_report(to_path(arguments.b));
  const Comparison comparison = compare(a, b);
  if (arguments.json) return fmt::print("{}", comparison_json(comparison));
  fmt::print("A: {}, {}\nB: {}, {}\n\n{}", arguments.a, run_summary(a), arguments.b, run_summary(b),
             comparison_text(comparison));
}

}  // namespace

void add_compare_command(CLI::App& app) {
  const auto arguments = std::make_shared<CompareArguments>();
  CLI::App& command = *app.add_subcommand("compare", "Explains why two runs differ in speed.");
  command.add_option("A", arguments->a, "A profile, as `reconstruct --profile` saves it.")
      ->required();
  command.add_option("B", arguments->b, "The profile to compare with A.")->required();
  command.add_flag("--json", arguments->json, "Prints the result as JSON.");
  command.callback([arguments] { compare_files(*arguments); });
}

}  // namespace feldspar
