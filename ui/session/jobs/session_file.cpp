#include "ui/session/jobs/session_file.h"

#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>
#include <QStringList>

#include "recon/io/input_file.h"
#include "ui/kit/qt_text.h"
#include "ui/session/jobs/project_file.h"

namespace feldspar {
namespace {

constexpr int session_version = 1;
constexpr const char* index_name = "session.json";
constexpr const char* scan_recipe_name = "settings.toml";
constexpr const char* run_recipe_name = "run.toml";

// In the order of QueueItem::State.
const QStringList state_names{"waiting", "running", "done", "failed"};

QJsonObject queue_json(const SessionState& state) {
  QJsonArray items;
  for (const QueueItem& item : state.queue) {
    items << QJsonObject{{"scan", qt_path(item.scan)},
                         {"state", state_names[static_cast<int>(item.state)]},
                         {"output", qt_path(item.output)},
                         {"detail", item.detail},
                         {"warnings", QJsonArray::fromStringList(item.warnings)}};
  }
  const BatchSettings& settings = state.queue_settings;
  return {
      {"like_open_scan", settings.like_open_scan}, {"template", qt_path(settings.template_file)},
      {"lend_geometry", settings.lend_geometry},   {"folder", qt_path(settings.folder)},
      {"extension", qt_text(settings.extension)},  {"items", items}};
}

QJsonArray results_json(const SessionState& state) {
  QJsonArray results;
  for (const auto& [name, file, rescued, warnings, inspection] : state.results) {
    QJsonObject result{{"name", name},
                       {"file", qt_path(file)},
                       {"rescued", rescued},
                       {"warnings", QJsonArray::fromStringList(warnings)}};
    if (inspection) result["inspection"] = qt_text(inspection_json(*inspection));
    results << result;
  }
  return results;
}

/// A relative path starts at the session's folder.
fs::path path_in(const fs::path& folder, const QJsonValue& value) {
  const fs::path path = std_path(value.toString());
  return path.empty() ? path : (folder / path).lexically_normal();
}

void read_queue(const fs::path& folder, const QJsonValue& queue, SessionState& state) {
  state.queue_settings = {.like_open_scan = queue["like_open_scan"].toBool(),
                          .template_file = path_in(folder, queue["template"]),
                          .lend_geometry = queue["lend_geometry"].toBool(),
                          .folder = std_path(queue["folder"].toString()),
                          .extension = queue["extension"].toString(".mha").toStdString()};
  for (const QJsonValue item : queue["items"].toArray()) {
    const qsizetype known = state_names.indexOf(item["state"].toString());
    state.queue.push_back({.scan = path_in(folder, item["scan"]),
                           .state = static_cast<QueueItem::State>(std::max<qsizetype>(0, known)),
                           .output = path_in(folder, item["output"]),
                           .detail = item["detail"].toString(),
                           .warnings = item["warnings"].toVariant().toStringList()});
  }
}

}  // namespace

void save_session(const fs::path& folder, const SessionState& state) {
  QJsonObject json{{"format_version", session_version},
                   {"queue", queue_json(state)},
                   {"results", results_json(state)}};
  if (state.scan) {
    save_recipe(folder / scan_recipe_name, *state.scan);
    json["settings"] = scan_recipe_name;
  }
  if (state.run) {
    save_recipe(folder / run_recipe_name, state.run->recipe);
    json["run"] = QJsonObject{{"recipe", run_recipe_name},
                              {"file", qt_path(state.run->file)},
                              {"overwrite", state.run->recipe.output.overwrite}};
  }
  replace_file(folder / index_name, QJsonDocument(json).toJson().toStdString());
}

SessionState load_session(const fs::path& folder) {
  const fs::path file = folder / index_name;
  if (!fs::exists(file)) return {};
  const QJsonDocument json = QJsonDocument::fromJson(QByteArray::fromStdString(read_text(file)));
  if (json["format_version"] != session_version) {
    throw bad_file(file, "is damaged, or was saved by a later release",
                   "Open that release to restore it, or remove its folder.");
  }
  SessionState state;
  if (json["settings"].isString()) state.scan = load_recipe(path_in(folder, json["settings"]));
  if (const QJsonValue run = json["run"]; run.isObject()) {
    state.run = {load_recipe(path_in(folder, run["recipe"])), path_in(folder, run["file"])};
    state.run->recipe.output.overwrite = run["overwrite"].toBool();
  }
  read_queue(folder, json["queue"], state);
  for (const QJsonValue result : json["results"].toArray()) {
    state.results.push_back({result["name"].toString(), path_in(folder, result["file"]),
                             result["rescued"].toBool(),
                             result["warnings"].toVariant().toStringList()});
    if (const QJsonValue inspection = result["inspection"]; inspection.isString())
      state.results.back().inspection = inspection_from_json(inspection.toString().toStdString());
  }
  return state;
}

}  // namespace feldspar
