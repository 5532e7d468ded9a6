#pragma once

#include <stdexcept>
#include <stop_token>
#include <string>
#include <string_view>
#include <utility>

namespace feldspar {

enum class ErrorKind { input, machine, output, interrupted };

/// What the library throws. what() names the file and the cause; remedy() says what to do.
class Error : public std::runtime_error {
 public:
  Error(ErrorKind kind, const std::string& message, std::string remedy)
      : std::runtime_error(message), kind_(kind), remedy_(std::move(remedy)) {}

  ErrorKind kind() const { return kind_; }
  const std::string& remedy() const { return remedy_; }
  /// Stable, such as "raw-layout", where a caller treats this error specially; else empty.
  std::string_view id() const { return id_; }
  /// `id` is a literal.
  Error with_id(std::string_view id) && {
    id_ = id;
    return std::move(*this);
  }

 private:
  ErrorKind kind_;
  std::string remedy_;
  std::string_view id_;
};

inline Error input_error(const std::string& message, std::string remedy) {
  return {ErrorKind::input, message, std::move(remedy)};
}

inline Error machine_error(const std::string& message, std::string remedy) {
  return {ErrorKind::machine, message, std::move(remedy)};
}

inline Error output_error(const std::string& message, std::string remedy) {
  return {ErrorKind::output, message, std::move(remedy)};
}

inline void throw_if_stopped(const std::stop_token& stop) {
  if (stop.stop_requested()) throw Error(ErrorKind::interrupted, "Interrupted.", "");
}

}  // namespace feldspar
