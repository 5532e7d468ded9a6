#pragma once

#include <cmath>
#include <numbers>

namespace feldspar {

struct Vec3 {
  double x = 0, y = 0, z = 0;

  constexpr double operator[](int axis) const { return axis == 0 ? x : axis == 1 ? y : z; }
  constexpr double& operator[](int axis) { return axis == 0 ? x : axis == 1 ? y : z; }
  bool operator==(const Vec3&) const = default;
};

constexpr Vec3 operator+(Vec3 a, Vec3 b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
constexpr Vec3 operator-(Vec3 a, Vec3 b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
constexpr Vec3 operator-(Vec3 a) { return {-a.x, -a.y, -a.z}; }
constexpr Vec3 operator*(double s, Vec3 a) { return {s * a.x, s * a.y, s * a.z}; }
constexpr Vec3 operator/(Vec3 a, double s) { return {a.x / s, a.y / s, a.z / s}; }
constexpr double dot(Vec3 a, Vec3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
constexpr Vec3 cross(Vec3 a, Vec3 b) {
  return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}
inline double length(Vec3 a) { return std::sqrt(dot(a, a)); }
inline Vec3 normalised(Vec3 a) { return a / length(a); }

inline constexpr double pi = std::numbers::pi;
constexpr double radians(double angle_deg) { return angle_deg * pi / 180; }
constexpr double degrees(double angle_rad) { return angle_rad * 180 / pi; }

/// `a` turned right-handedly about the unit vector `axis`.
inline Vec3 rotated(Vec3 a, Vec3 axis, double angle_rad) {
  const double cosine = std::cos(angle_rad);
  return cosine * a + std::sin(angle_rad) * cross(axis, a) + (1 - cosine) * dot(axis, a) * axis;
}

}  // namespace feldspar
