#include <fmt/ranges.h>

#include <algorithm>

#include "app/command_help.h"

namespace feldspar {
namespace {

constexpr const char* introduction = R"(# Commands

<!-- Generated: feldspar reference > docs/commands.md -->

`feldspar COMMAND --help` shows the same flags, and `feldspar --version` the version. Messages and
progress go to standard error; with `--json`, standard output holds JSON alone. The window's own
flags are in the [walk-through](walkthrough.md#starting-it).

| Exit status | Meaning |
| --- | --- |
| 0 | Done |
| 1 | The volume failed `qa --require-pass` |
| 2 | Bad usage or input |
| 3 | A fault of the machine or GPU |
| 4 | The output could not be written |
| 130 | Interrupted |

| Command | Does |
| --- | --- |
)";

std::string cell(const std::string& text) {
  std::string result;
  for (const char letter : text) {
    if (letter == '|') result += '\\';
    result += letter;
  }
  return result;
}

std::string with_value(const std::string& name, const FlagHelp& flag) {
  return flag.value.empty() ? name : name + " " + flag.value;
}

std::string table(const std::vector<FlagHelp>& flags) {
  if (flags.empty()) return "";
  std::string text = "\n| Argument | Meaning |\n| --- | --- |\n";
  for (const FlagHelp& flag : flags) {
    const std::string names = fmt::to_string(fmt::join(flag.names, ", "));
    text += fmt::format("| `{}` | {}", cell(with_value(names, flag)), cell(flag.text));
    if (flag.value.empty() && !flag.choices.empty())
      text += fmt::format(" One of `{}`.", fmt::join(flag.choices, "`, `"));
    text += " |\n";
  }
  return text;
}

std::string usage(const CommandHelp& command) {
  std::string text = "feldspar " + command.name;
  for (const FlagHelp& positional : command.positionals) {
    const std::string& name = positional.names.front();
    text += positional.required ? " " + name : " [" + name + "]";
  }
  bool more = command.groups.size() > 1;
  for (const FlagHelp& flag : command.groups.front().flags) {
    if (flag.required) text += " " + with_value(flag.names.front(), flag);
    more = more || !flag.required;
  }
  return more ? text + " [FLAGS]" : text;
}

/// A group of flags that several commands take is spelled out under the first.
std::string section(const CommandHelp& command, const std::vector<CommandHelp>& commands) {
  std::vector<FlagHelp> own = command.positionals;
  own.insert(own.end(), command.groups.front().flags.begin(), command.groups.front().flags.end());
  std::string text = fmt::format("\n## {}\n\n`{}`\n\n{}\n{}", command.name, usage(command),
                                 command.text, table(own));
  std::vector<std::string> links;
  std::string tables;
  for (auto group = command.groups.begin() + 1; group != command.groups.end(); ++group) {
    const auto first = std::ranges::find_if(commands, [&](const CommandHelp& other) {
      return std::ranges::count(other.groups, *group) > 0;
    });
    if (first->name == command.name) {
      tables += fmt::format("\n### {}: {}\n{}", command.name, group->name, table(group->flags));
    } else {
      links.push_back(fmt::format("[{0}](#{1}-{0})", group->name, first->name));
    }
  }
  if (!links.empty()) text += fmt::format("\nAnd the flags for {}.\n", fmt::join(links, ", "));
  return text + tables;
}

}  // namespace

std::string command_reference(const std::vector<CommandHelp>& commands) {
  std::string text = introduction;
  for (const CommandHelp& command : commands)
    text += fmt::format("| [`{0}`](#{0}) | {1} |\n", command.name, cell(command.text));
  for (const CommandHelp& command : commands) text += section(command, commands);
  return text;
}

}  // namespace feldspar
