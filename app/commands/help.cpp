#include <fmt/format.h>

#include <CLI/ExtraValidators.hpp>
#include <algorithm>

#include "app/command_help.h"
#include "app/commands.h"
#include "recon/base/text.h"

namespace feldspar {
namespace {

/// CLI11 appends what it checks to the type, as in "TEXT:{a,b}".
std::string value_name(const CLI::Option& option) {
  const std::string type = option.get_type_name();
  const std::size_t brace = type.find(":{");
  if (brace == std::string::npos) return type.empty() ? "N" : type.substr(0, type.find(':'));
  std::string choices = type.substr(brace + 2, type.find('}') - brace - 2);
  std::ranges::replace(choices, ',', '|');
  return choices;
}

/// Capitals stand for what the user supplies, as in "N|auto".
std::vector<std::string> choices_in(const std::string& value) {
  std::vector<std::string> choices;
  for (const std::string_view word : split(value, "|")) {
    if (!word.empty() && std::isupper(static_cast<unsigned char>(word.front())) == 0)
      choices.emplace_back(word);
  }
  return choices;
}

FlagHelp describe(const CLI::Option& option) {
  FlagHelp flag{.text = option.get_description(), .required = option.get_required()};
  for (const std::string& name : option.get_snames()) flag.names.push_back("-" + name);
  for (const std::string& name : option.get_lnames()) flag.names.push_back("--" + name);
  if (option.get_positional()) flag.names = {option.get_name()};
  if (option.get_items_expected_max() == 0) return flag;
  const std::string value = value_name(option);
  flag.choices = choices_in(value);
  if (!option.get_positional()) flag.value = value;
  return flag;
}

CommandHelp describe(const CLI::App& command) {
  CommandHelp help{.name = command.get_name(),
                   .text = command.get_description(),
                   .groups = {{.name = command.get_help_ptr()->get_group()}}};
  for (const CLI::Option* option : command.get_options()) {
    const std::string& name = option->get_group();
    if (name.empty() || option == command.get_help_ptr()) continue;
    auto group = std::ranges::find(help.groups, name, &FlagGroup::name);
    if (group == help.groups.end()) group = help.groups.insert(group, {.name = name});
    (option->get_positional() ? help.positionals : group->flags).push_back(describe(*option));
  }
  return help;
}

std::vector<CommandHelp> describe_commands(const CLI::App& app) {
  const auto shown = [](const CLI::App* command) { return !command->get_group().empty(); };
  std::vector<CommandHelp> commands;
  for (const CLI::App* command : app.get_subcommands(shown)) commands.push_back(describe(*command));
  return commands;
}

}  // namespace

void add_help_commands(CLI::App& app) {
  CLI::App& completion =
      *app.add_subcommand("completion", "Prints the script that completes commands in a shell.");
  const CLI::Option* shell = completion.add_option("SHELL")
                                 ->description("The shell to print the script for.")
                                 ->check(CLI::IsMember({"bash", "zsh", "fish"}))
                                 ->required();
  completion.callback([&app, shell] {
    const std::string& name = shell->results().front();
    const std::vector<CommandHelp> commands = describe_commands(app);
    if (name == "bash") fmt::print("{}", bash_completion(commands));
    if (name == "zsh") fmt::print("{}", zsh_completion(commands));
    if (name == "fish") fmt::print("{}", fish_completion(commands));
  });
  app.add_subcommand("reference", "Prints every command and flag, as Markdown.")->callback([&app] {
    fmt::print("{}", command_reference(describe_commands(app)));
  });
}

}  // namespace feldspar
