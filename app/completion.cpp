#include <fmt/ranges.h>

#include "app/command_help.h"

namespace feldspar {
namespace {

std::vector<FlagHelp> all_flags(const CommandHelp& command) {
  std::vector<FlagHelp> flags{{.names = {"--help"}, .text = "Lists the flags."}};
  for (const FlagGroup& group : command.groups)
    flags.insert(flags.end(), group.flags.begin(), group.flags.end());
  return flags;
}

/// The first sentence, less the characters that a shell would interpret.
std::string summary(const std::string& text) {
  std::string result;
  for (const char letter : text.substr(0, text.find(". "))) {
    if (letter == '\'') {
      result += "’";
    } else if (std::string_view("\\[]:").find(letter) == std::string_view::npos) {
      result += letter;
    }
  }
  if (result.ends_with('.')) result.pop_back();
  return result;
}

std::string choices_of(const FlagHelp& flag) {
  return fmt::to_string(fmt::join(flag.choices, " "));
}

std::string bash_cases(const CommandHelp& command) {
  std::string cases;
  std::vector<std::string> names;
  for (const FlagHelp& flag : all_flags(command)) {
    names.insert(names.end(), flag.names.begin(), flag.names.end());
    if (flag.value.empty()) continue;
    for (const std::string& name : flag.names)
      cases += fmt::format("    {}:{}:*) words='{}' ;;\n", command.name, name, choices_of(flag));
  }
  cases += fmt::format("    {}:*:-*) words='{}' ;;\n", command.name, fmt::join(names, " "));
  for (const FlagHelp& positional : command.positionals) {
    if (positional.choices.empty()) continue;
    cases += fmt::format("    {}:*) words='{}' ;;\n", command.name, choices_of(positional));
  }
  return cases;
}

std::string zsh_action(const FlagHelp& flag) {
  return flag.choices.empty() ? "_files" : "(" + choices_of(flag) + ")";
}

std::string zsh_case(const CommandHelp& command) {
  std::string text = fmt::format("  {}) _arguments", command.name);
  for (const FlagHelp& flag : all_flags(command)) {
    const std::string value = flag.value.empty() ? "" : ":" + flag.value + ":" + zsh_action(flag);
    for (const std::string& name : flag.names)
      text += fmt::format(" \\\n    '*{}[{}]{}'", name, summary(flag.text), value);
  }
  for (const FlagHelp& positional : command.positionals)
    text += fmt::format(" \\\n    ':{}:{}'", positional.names.front(), zsh_action(positional));
  return text + " ;;\n";
}

std::string fish_lines(const CommandHelp& command) {
  const std::string start =
      fmt::format("complete -c feldspar -n '__fish_seen_subcommand_from {}'", command.name);
  std::string text;
  for (const FlagHelp& flag : all_flags(command)) {
    text += start;
    for (const std::string& name : flag.names)
      text += name.starts_with("--") ? " -l " + name.substr(2) : " -s " + name.substr(1);
    if (!flag.value.empty())
      text += flag.choices.empty() ? " -r" : " -xa '" + choices_of(flag) + "'";
    text += fmt::format(" -d '{}'\n", summary(flag.text));
  }
  for (const FlagHelp& positional : command.positionals) {
    if (!positional.choices.empty())
      text += fmt::format("{} -fa '{}'\n", start, choices_of(positional));
  }
  return text;
}

}  // namespace

std::string bash_completion(const std::vector<CommandHelp>& commands) {
  std::string names;
  std::string cases;
  for (const CommandHelp& command : commands) {
    names += command.name + " ";
    cases += bash_cases(command);
  }
  return fmt::format(R"sh(# With no word to offer, bash completes file names.
_feldspar() {{
  local command= words=
  [ "$COMP_CWORD" -gt 1 ] && command=${{COMP_WORDS[1]}}
  case $command:$3:$2 in
    :*) words='{}--help --version' ;;
{}  esac
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$2")
}}
complete -o default -F _feldspar feldspar
)sh",
                     names, cases);
}

std::string zsh_completion(const std::vector<CommandHelp>& commands) {
  std::string names;
  std::string cases;
  for (const CommandHelp& command : commands) {
    names += fmt::format("    '{}:{}'\n", command.name, summary(command.text));
    cases += zsh_case(command);
  }
  return fmt::format(R"sh(#compdef feldspar
if (( CURRENT == 2 )); then
  local -a names=(
{}  )
  _describe command names
  return
fi
shift words
(( CURRENT-- ))
case $words[1] in
{}esac
)sh",
                     names, cases);
}

std::string fish_completion(const std::vector<CommandHelp>& commands) {
  std::string text;
  for (const CommandHelp& command : commands) {
    text += fmt::format("complete -c feldspar -n __fish_use_subcommand -fa {} -d '{}'\n",
                        command.name, summary(command.text));
    text += fish_lines(command);
  }
  return text;
}

}  // namespace feldspar
