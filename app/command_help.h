#pragma once

#include <string>
#include <vector>

// The commands as plain data, and the texts that are generated from it.
namespace feldspar {

struct FlagHelp {
  std::vector<std::string> names;  ///< Such as "-o" and "--output"; one word for a positional.
  std::string value;               ///< Such as "FILE"; empty for a switch or a positional.
  std::vector<std::string> choices;
  std::string text;
  bool required = false;

  bool operator==(const FlagHelp&) const = default;
};

struct FlagGroup {
  std::string name;
  std::vector<FlagHelp> flags;

  bool operator==(const FlagGroup&) const = default;
};

struct CommandHelp {
  std::string name;
  std::string text;
  std::vector<FlagHelp> positionals;
  std::vector<FlagGroup> groups;  ///< The first holds the command's own flags.
};

std::string bash_completion(const std::vector<CommandHelp>& commands);
std::string zsh_completion(const std::vector<CommandHelp>& commands);
std::string fish_completion(const std::vector<CommandHelp>& commands);

/// The manual's page, in Markdown.
std::string command_reference(const std::vector<CommandHelp>& commands);

}  // namespace feldspar
