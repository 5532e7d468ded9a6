#pragma once

#include <optional>
#include <pugixml.hpp>

#include "recon/io/input_file.h"

namespace feldspar {

/// An XML file whose names are matched without letter case or namespace.
class XmlFile {
 public:
  explicit XmlFile(fs::path path);

  pugi::xml_node root() const { return document_.document_element(); }
  /// The number that `element` holds; throws if it holds none.
  double number(pugi::xml_node element) const;
  /// The same of the first element of that name below `parent`, if there is one.
  std::optional<double> find_number(pugi::xml_node parent, std::string_view name) const;
  double required_number(pugi::xml_node parent, std::string_view name) const;

 private:
  fs::path path_;
  pugi::xml_document document_;
};

/// In lower case, without a namespace.
std::string local_name(pugi::xml_node element);
/// The first element of that name at any depth; null if there is none.
pugi::xml_node find_element(pugi::xml_node parent, std::string_view name);

}  // namespace feldspar
