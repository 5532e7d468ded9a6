#include "ui/session/jobs/project_file.h"

#include "recon/analysis/quality/measurement_files.h"
#include "recon/catalogue/option_table.h"
#include "recon/io/input_file.h"
#include "recon/io/volumes/volume_file.h"
#include "recon/volume/run_identity.h"
#include "ui/kit/qt_text.h"
#include "ui/session/jobs/view_json.h"

namespace feldspar {
namespace {

using Json = nlohmann::json;

constexpr int project_version = 1;
constexpr const char* project_mark = "Feldspar project";

std::string json_text(const Json& json) {
  return json.dump(1, ' ', false, Json::error_handler_t::replace);
}

fs::path real_folder_of(const fs::path& file) {
  return fs::weakly_canonical(fs::absolute(file).parent_path());
}

void require(bool holds, const char* what) {
  if (!holds) throw std::invalid_argument(what);
}

void check(const PlaneAxes& axes) {
  const auto& [right, up] = axes;
  require(std::abs(length(right) - 1) + std::abs(length(up) - 1) + std::abs(dot(right, up)) < 1e-3,
          "axes must be unit directions at a right angle");
}

void check(const Rotation& rotation) {
  const PlaneAxes axes{rotation.rows[0], rotation.rows[1]};
  check(axes);
  require(length(axes.normal() - rotation.rows[2]) < 1e-3, "an alignment must be a rotation");
}

void check(const ViewState& view) {
  check(view.alignment);
  check(view.camera.axes);
  for (const PlaneAxes& axes : view.axes) check(axes);
  for (const Viewport& viewport : view.viewports)
    require(viewport.zoom > 1e-3 && viewport.zoom < 1e6, "a zoom is out of range");
  const DisplaySettings& display = view.display;
  require(
      display.window.width() > 0 && view.camera.field_mm >= 0 && display.sampling.thickness_mm >= 0,
      "a size is negative");
  require((display.preset || display.scene.transfer.size() > 1) &&
              std::ranges::is_sorted(display.scene.transfer, {}, &TransferPoint::value),
          "a transfer function needs rising points");
}

Inspection inspection_from(const Json& json) {
  auto inspection = json.get<Inspection>();
  check(inspection.alignment);
  for (const Bookmark& bookmark : inspection.bookmarks) check(bookmark.view);
  return inspection;
}

Project project_from(const Json& json, const fs::path& file, std::vector<Error>& problems) {
  const fs::path folder = real_folder_of(file);
  const Places places{folder, to_path(json.at("saved_in").get<std::string>()),
                      data_folder_of(folder / file.filename())};
  const auto file_at = [&](const Json& name) {
    return places.find(to_path(name.get<std::string>()));
  };
  const auto attempt = [&](const auto& read) {
    try {
      read();
    } catch (const Error& error) {
      problems.push_back(error);
    }
  };
  Project project{.current = json.at("current"), .places = places};
  for (const Json& scan : json.at("scans"))
    attempt([&] { project.scans.push_back(places.find(load_recipe(file_at(scan)))); });
  for (const Json& stored : json.at("results")) {
    Project::Entry& entry = project.results.emplace_back(
        Project::Entry{.name = qt_text(stored.at("name").get<std::string>()),
                       .file = file_at(stored.at("file")),
                       .frame = stored.at("rotation_axis"),
                       .warnings = qt_texts(stored.at("warnings")),
                       .inspection = inspection_from(stored.at("inspection")),
                       .view = stored.at("view").get<std::optional<ViewState>>(),
                       .fingerprint = stored.value("fingerprint", ""),
                       .labels = stored.at("labels")});
    if (entry.view) check(*entry.view);
    if (stored.contains("measurements"))
      attempt([&] { entry.measurements = load_measurements(file_at(stored["measurements"])); });
  }
  return project;
}

}  // namespace

fs::path Places::find(const fs::path& path) const {
  fs::path moved = (now / path).lexically_normal();
  const fs::path left = (then / moved.lexically_relative(now)).lexically_normal();
  const fs::path renamed =
      moved.parent_path().extension() == data.extension() ? data / moved.filename() : moved;
  std::error_code unreadable;
  for (const fs::path& place : {moved, renamed, left}) {
    if (fs::exists(place, unreadable)) return place;
  }
  return moved;
}

Recipe Places::find(Recipe recipe) const {
  recipe.scan = find(recipe.scan);
  for (const OptionSpec& spec : option_table()) {
    OptionValue value = spec.get(recipe.options);
    auto* one = spec.type == OptionType::path ? std::get_if<std::string>(&value) : nullptr;
    auto* many = std::get_if<std::vector<std::string>>(&value);
    if (one == nullptr && many == nullptr) continue;
    for (std::string& name : many != nullptr ? std::span(*many) : std::span(one, 1))
      name = path_text(find(to_path(name)));
    spec.store(recipe.options, value);
  }
  return recipe;
}

fs::path data_folder_of(const fs::path& project) { return fs::path(project) += "-data"; }

std::string fingerprint_of(const fs::path& volume) {
  try {
    const VolumeFile file(volume);
    const auto [x, y, z] = file.grid().size;
    std::string bytes = fmt::format("{} {} {}", x, y, z);
    std::vector<float> slice(x * y);
    for (const std::int64_t k : {z / 4, z / 2, 3 * z / 4}) {
      file.read({{0, 0, k}, {x, y, 1}}, slice);
      bytes +=
          digest_of({reinterpret_cast<const char*>(slice.data()), sizeof(float) * slice.size()});
    }
    return digest_of(bytes);
  } catch (const Error&) {
    return {};
  }
}

void save_project(const fs::path& file, const Project& project) {
  const fs::path folder = real_folder_of(file), data = data_folder_of(folder / file.filename());
  const auto text_of = [&](const fs::path& path) {
    const fs::path whole = real_folder_of(path) / path.filename(),
                   relative = whole.lexically_relative(folder);
    return path_text((relative.empty() ? whole : relative).generic_u8string());
  };
  std::error_code reported_by_saving;
  fs::create_directory(data, reported_by_saving);
  Json scans = Json::array(), results = Json::array();
  for (const Recipe& recipe : project.scans) {
    const fs::path own = data / fmt::format("scan-{}.toml", scans.size() + 1);
    save_recipe(own, recipe);
    scans.push_back(text_of(own));
  }
  for (const Project::Entry& entry : project.results) {
    Json stored{
        {"name", entry.name.toStdString()}, {"file", text_of(without_final_slash(entry.file))},
        {"rotation_axis", entry.frame},     {"warnings", Json::array()},
        {"inspection", entry.inspection},   {"view", entry.view},
        {"fingerprint", entry.fingerprint}, {"labels", entry.labels}};
    for (const QString& warning : entry.warnings)
      stored["warnings"].push_back(warning.toStdString());
    if (!entry.measurements.empty()) {
      const fs::path own = data / fmt::format("measurements-{}.json", results.size() + 1);
      save_measurements(own, entry.measurements);
      stored["measurements"] = text_of(own);
    }
    results.push_back(stored);
  }
  replace_file(file, json_text({{"format", project_mark},
                                {"format_version", project_version},
                                {"saved_in", path_text(folder)},
                                {"scans", scans},
                                {"results", results},
                                {"current", project.current}}));
}

Project load_project(const fs::path& file, std::vector<Error>& problems) {
  const auto damaged = [&](const std::exception& cause) {
    return bad_file(file, fmt::format("is no Feldspar project, or is damaged ({})", cause.what()),
                    "Open an earlier copy. Its volumes can also be opened by themselves.");
  };
  try {
    const Json json = Json::parse(shallow(file, read_text(file)));
    if (json.at("format_version").get<int>() > project_version)
      throw bad_file(file, "was saved by a later release of Feldspar",
                     "Open it with that release.");
    return project_from(json, file, problems);
  } catch (const Json::exception& cause) {
    throw damaged(cause);
  } catch (const std::invalid_argument& cause) {
    throw damaged(cause);
  }
}

std::string inspection_json(const Inspection& inspection) { return json_text(inspection); }

Inspection inspection_from_json(const std::string& text) {
  try {
    return inspection_from(Json::parse(text));
  } catch (const std::exception&) {
    return {};
  }
}

}  // namespace feldspar
