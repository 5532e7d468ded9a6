#pragma once

#include <QSettings>

// Choices that last from one start to the next, and that the Preferences dialog shows.
namespace feldspar::preferences {

template <typename Value>
struct Preference {
  const char* key;
  Value fallback{};

  Value get() const { return QSettings().value(key, fallback).template value<Value>(); }
  void set(const Value& value) const { QSettings().setValue(key, value); }
};

inline constexpr Preference<bool> linked_zoom{"viewer/linked-zoom", true};
inline constexpr Preference<bool> folding_form{"layout/folding-form", true};
inline constexpr Preference<bool> opening_profiler{"layout/opening-profiler", true};
inline constexpr Preference<bool> remembering_settings{"scans/remembering", true};
inline const Preference<QString> operator_name{"quality/operator"};
inline const Preference<QString> logo_file{"quality/logo"};

}  // namespace feldspar::preferences
