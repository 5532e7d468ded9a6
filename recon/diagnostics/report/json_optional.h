#pragma once

#include <nlohmann/json.hpp>
#include <optional>

/// An empty value is stored as null.
template <typename T>
struct nlohmann::adl_serializer<std::optional<T>> {
  template <typename Node>
  static void to_json(Node& node, const std::optional<T>& value) {
    node = value ? Node(*value) : Node();
  }
  template <typename Node>
  static void from_json(const Node& node, std::optional<T>& value) {
    value = node.is_null() ? std::nullopt : std::optional(node.template get<T>());
  }
};
