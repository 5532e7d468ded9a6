#pragma once

#include <CLI/App.hpp>

// Each adds a subcommand whose callback does the work, and throws Error if it cannot.
namespace feldspar {

void add_reconstruct_command(CLI::App& app);
void add_align_command(CLI::App& app);
void add_project_command(CLI::App& app);
void add_backproject_command(CLI::App& app);
void add_inspect_command(CLI::App& app);
void add_export_command(CLI::App& app);
void add_rtkfdk_command(CLI::App& app);
void add_simulate_command(CLI::App& app);
void add_tune_command(CLI::App& app);
void add_bench_command(CLI::App& app);
void add_qa_command(CLI::App& app);
void add_doctor_command(CLI::App& app);
void add_compare_command(CLI::App& app);
/// `completion` and `reference`, which describe all the commands.
void add_help_commands(CLI::App& app);

}  // namespace feldspar
