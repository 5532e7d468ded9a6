#include "app/workstation/arguments.h"

#include <QCommandLineParser>
#include <QDir>

#include "recon/base/error.h"
#include "recon/base/size_limits.h"
#include "ui/kit/qt_text.h"

namespace feldspar {
namespace {

QString absolute(const QString& path) { return QDir::cleanPath(QDir().absoluteFilePath(path)); }

void add_options(QCommandLineParser& parser) {
  for (const OptionSpec& spec : option_table()) {
    const QString name = qt_text(spec.name);
    if (spec.type == OptionType::boolean) {
      parser.addOption({name, qt_text(spec.help)});
      parser.addOption({"no-" + name, "Turns the option above off."});
    } else {
      parser.addOption(
          {name, qt_text(spec.help), spec.unit.empty() ? "value" : qt_text(spec.unit)});
    }
  }
}

OptionValue value_of(const QCommandLineParser& parser, const OptionSpec& spec) {
  const QString name = qt_text(spec.name);
  if (spec.type == OptionType::boolean && parser.isSet("no-" + name)) return false;
  if (!parser.isSet(name)) return {};
  if (spec.type == OptionType::boolean) return true;
  QStringList values =
      spec.type == OptionType::paths ? parser.values(name) : QStringList{parser.value(name)};
  if (spec.type == OptionType::path || spec.type == OptionType::paths) {
    for (QString& value : values) value = absolute(value);
  }
  return values.join('\n').toStdString();
}

}  // namespace

Arguments parse_arguments(const QStringList& words) {
  QCommandLineParser parser;
  parser.setApplicationDescription("Reconstructs and shows cone-beam CT scans.");
  parser.addPositionalArgument("SCAN", "A scan, a recipe or a volume. Several go into the queue.",
                               "[SCAN...]");
  parser.addOptions(
      {{{"h", "help"}, "Shows this text."},
       {"version", "Shows the version."},
       {"demo", "Opens the simulated demo scan."},
       {"reconstruct", "Starts reconstructing at once. Without a SCAN, it uses the demo scan."},
       {{"o", "output"}, "With --reconstruct, writes straight to a new file.", "FILE"},
       {"live", "Reconstructs SCAN while it is still being written; it will have N views.", "N"},
       {"restore", "Restores the window whose state was saved in this folder.", "FOLDER"},
       {"screenshot", "Saves a picture of the window when all work is done, and exits.",
        "FILE.png"}});
  add_options(parser);
  if (!parser.parse(words)) throw input_error(parser.errorText().toStdString(), "See --help.");
  if (parser.isSet("help")) parser.showHelp();
  if (parser.isSet("version")) parser.showVersion();

  Arguments arguments{.demo = parser.isSet("demo"),
                      .reconstruct = parser.isSet("reconstruct"),
                      .screenshot = parser.value("screenshot"),
                      .restore = parser.value("restore")};
  if (parser.isSet("output")) arguments.output = absolute(parser.value("output"));
  if (parser.isSet("output") && !arguments.reconstruct) {
    throw input_error("--output was given without --reconstruct.", "Give both, or neither.");
  }
  for (const QString& path : parser.positionalArguments()) arguments.paths << absolute(path);
  if (parser.isSet("live")) {
    arguments.live_views = parser.value("live").toInt();
    if (arguments.live_views < 2 || arguments.live_views > max_views ||
        arguments.paths.size() != 1 || arguments.reconstruct)
      throw input_error("--live needs one scan and its number of views, and no --reconstruct.",
                        "See --help.");
  }
  Options checked;
  for (const OptionSpec& spec : option_table()) {
    const OptionValue value = value_of(parser, spec);
    if (value == OptionValue{}) continue;
    set_option(checked, spec, value);
    arguments.settings.push_back({.spec = &spec, .value = value});
  }
  if (arguments.paths.size() > 1 && (arguments.reconstruct || !arguments.settings.empty())) {
    throw input_error("--reconstruct and settings apply to one scan, and there are several.",
                      "Leave them out, and choose the settings in the Queue tab.");
  }
  return arguments;
}

}  // namespace feldspar
