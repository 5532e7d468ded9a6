#pragma once

#include <algorithm>
#include <any>
#include <map>
#include <typeindex>

namespace feldspar {

/// A struct of options for each module. Only the module's own files need to see its struct, so a
/// new option rebuilds nothing else.
class ModuleOptions {
 public:
  template <typename Module>
  const Module& get() const {
    static const Module defaults{};
    const auto part = parts_.find(typeid(Module));
    return part == parts_.end() ? defaults : std::any_cast<const Module&>(part->second.value);
  }

  template <typename Module>
  Module& edit() {
    const auto agree = [](const ModuleOptions& a, const ModuleOptions& b) {
      return a.get<Module>() == b.get<Module>();
    };
    return std::any_cast<Module&>(
        parts_.try_emplace(typeid(Module), Part{Module{}, agree}).first->second.value);
  }

  bool operator==(const ModuleOptions& other) const {
    const auto agree = [&](const auto& part) { return part.second.agree(*this, other); };
    return std::ranges::all_of(parts_, agree) && std::ranges::all_of(other.parts_, agree);
  }

 private:
  struct Part {
    std::any value;
    bool (*agree)(const ModuleOptions&, const ModuleOptions&);
  };

  std::map<std::type_index, Part> parts_;
};

}  // namespace feldspar
