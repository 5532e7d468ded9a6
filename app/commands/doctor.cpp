#include <fmt/format.h>

#include "app/commands.h"
#include "app/console.h"
#include "recon/base/os/file.h"
#include "recon/base/os/system.h"
#include "recon/diagnostics/support_report.h"

namespace feldspar {
namespace {

struct DoctorArguments {
  std::string scan;
  std::string support_report;
  bool quick = false;
  bool json = false;
};

void doctor(const DoctorArguments& arguments) {
  CheckupSettings settings{.probes = !arguments.quick, .scan = to_path(arguments.scan)};
  if (!settings.scan.empty() && !exists(settings.scan)) {
    throw input_error(fmt::format("{} does not exist.", arguments.scan),
                      "Name a scan, or a folder on the disk to measure.");
  }
  if (standard_error_is_terminal()) {
    settings.progress = [](std::string_view step) { fmt::print(stderr, "{}...\n", step); };
  }
  const Checkup checkup = check_machine(settings, interrupt_token());
  fmt::print("{}", arguments.json ? checkup_json(checkup) : checkup_text(checkup));
  if (arguments.support_report.empty()) return;
  save_support_report(checkup, History(), to_path(arguments.support_report));
  fmt::print(stderr, "Wrote {}. It holds no scan data, file names or personal names.\n",
             arguments.support_report);
}

}  // namespace

void add_doctor_command(CLI::App& app) {
  const auto arguments = std::make_shared<DoctorArguments>();
  CLI::App& command = *app.add_subcommand(
      "doctor", "Checks this machine's hardware and drivers, and reports any problems.");
  command.add_option(
      "SCAN", arguments->scan,
      "A scan or a folder. The speed of its disk is measured with a temporary file.");
  command.add_flag("--quick", arguments->quick,
                   "Skips the speed measurements, which take a few seconds.");
  command.add_flag("--json", arguments->json, "Prints the result as JSON.");
  add_value(command, "--support-report", "FILE.json", arguments->support_report,
            "Saves the report and the latest profiles in one file to send for help. It holds no "
            "scan data or personal names.");
  command.callback([arguments] { doctor(*arguments); });
}

}  // namespace feldspar
