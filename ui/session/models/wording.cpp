#include "ui/session/models/wording.h"

#include <QLocale>
#include <QRegularExpression>

#include "recon/analysis/part/plan.h"
#include "recon/base/text.h"
#include "ui/kit/qt_text.h"

namespace feldspar {
namespace {

QString shell_word(QString word) {
  static const QRegularExpression harmless(R"(\A[A-Za-z0-9_@%+=:,./-]+\z)");
  return harmless.match(word).hasMatch() ? word : "'" + word.replace("'", R"('\'')") + "'";
}

QString exact(double number) {
  return QString::number(number, 'g', QLocale::FloatingPointShortest);
}

QStringList output_arguments(const OutputOptions& output) {
  QStringList words;
  if (output.type)
    words << "--type=" + qt_text(sample_type_names.at(static_cast<int>(*output.type)));
  if (output.range)
    words << "--range=" + exact((*output.range)[0]) + "," + exact((*output.range)[1]);
  if (output.water_attenuation) words << "--water=" + exact(*output.water_attenuation);
  if (const auto& ball = output.water_ball_mm) {
    QStringList numbers;
    for (const double number : *ball) numbers << exact(number);
    words << "--water-ball=" + numbers.join(',');
  }
  return words;
}

/// Flags that undo what the folder's own recipe says, where the user went back to a default.
QStringList default_arguments(const OpenedScan& opened) {
  QStringList words;
  for (const OptionSpec& spec : option_table()) {
    const OptionValue value = spec.get(opened.recipe.options);
    if (value != spec.get({}) || value == spec.get(opened.folder_options)) continue;
    if (const auto* flag = std::get_if<bool>(&value)) {
      words << (*flag ? "--" : "--no-") + qt_text(spec.name);
    } else {
      words << "--" + qt_text(spec.name) << qt_text(option_text({}, spec));
    }
  }
  return words;
}

}  // namespace

QString duration_text(double seconds) {
  if (seconds < 0.0995) return QString("%1 ms").arg(std::lround(1000 * seconds));
  if (seconds < 9.95) return QString("%1 s").arg(seconds, 0, 'f', 1);
  const long whole = std::lround(seconds);
  if (whole < 60) return QString("%1 s").arg(whole);
  if (whole < 3600) return QString("%1 min %2 s").arg(whole / 60).arg(whole % 60);
  return QString("%1 h %2 min").arg(whole / 3600).arg(whole % 3600 / 60);
}

QString size_text(const Index3& size) {
  return QString("%1 × %2 × %3").arg(size[0]).arg(size[1]).arg(size[2]);
}

QString extent_text(const Grid& grid) {
  const auto side = [&](int axis) {
    return QString::number(grid.size[axis] * grid.spacing[axis], 'g', 4);
  };
  return QString("%1 × %2 × %3 mm").arg(side(0), side(1), side(2));
}

QString count_text(qsizetype count, const QString& noun) {
  return qt_text(with_noun(count, noun.toStdString()));
}

QString capitalised(QString text) {
  if (!text.isEmpty()) text[0] = text[0].toUpper();
  return text;
}

QString choice_text(const QString& choice) {
  static const QHash<QString, QString> names{
      {"given", "As scanned"}, {"auto", "Automatic"},
      {"cuda", "GPU"},         {"cpu", "CPU"},
      {"fdk", "FDK"},          {"sart", "SART"},
      {"cgls", "CGLS"},        {"pwls", "PWLS"},
      {"ram-lak", "Ram-Lak"},  {"shepp-logan", "Shepp-Logan"}};
  return names.value(choice, capitalised(choice).replace('-', ' '));
}

QString in_window_words(QString text) {
  if (!text.contains("--") && !text.contains("feldspar ")) return text;
  // What is no option of a scan. Longer phrases come before their parts.
  static const auto phrases = std::to_array<std::pair<const char*, const char*>>({
      {" With --no-flush a run ends before its volume is safely on the disk.", ""},
      {"give --overwrite to replace it", "remove that file"},
      {"replace it with --overwrite", "remove that file"},
      {"leave out --resume to start again", "choose Start Again"},
      {"the output of feldspar doctor", "a support report from the Diagnose menu"},
      {"`feldspar doctor`", "The Machine tab"},
      {"Run feldspar doctor", "Look at the Machine tab"},
      {"Run feldspar tune", "Choose Tune in the Diagnose menu"},
      {"Add a --fit", "Fit a sphere"},
      {"use --", "set --"},
      {"--type int16 or --type uint16", "a 16-bit voxel type"},
      {"--type", "voxel type"},
      {"--range", "“Range”"},
      {"--water-ball", "the ball of water"},
      {"--water", "“Water”"},
  });
  for (const auto& [phrase, words] : phrases) text.replace(phrase, words);
  OptionSpecs specs(option_table().begin(), option_table().end());
  specs.insert(specs.end(), analysis_options().begin(), analysis_options().end());
  for (const OptionSpec& spec : specs) {
    const QString flag = R"((?<![\w-])--)" + qt_text(spec.name);
    if (!text.contains("--" + qt_text(spec.name))) continue;
    const QString label = "“" + qt_text(spec.label) + "”";
    for (const std::string_view choice : spec.choices) {
      text.replace(QRegularExpression(flag + ' ' + qt_text(choice) + R"(\b)"),
                   label + " set to " + choice_text(qt_text(choice)));
    }
    text.replace(QRegularExpression(flag + R"((?![\w-]))"), label);
  }
  static const QRegularExpression set_twice("([Ss]et “[^”]+”) set to");
  return text.replace(set_twice, "\\1 to");
}

QString failure_text(const Failure& failure) {
  return in_window_words(failure.message + " " + failure.remedy).trimmed();
}

QString command_line(const OpenedScan& opened, const std::filesystem::path& output) {
  QStringList words{"feldspar", "reconstruct", qt_path(opened.recipe.scan)};
  for (const std::string& word : option_arguments(opened.recipe.options)) words << qt_text(word);
  words << default_arguments(opened) << output_arguments(opened.recipe.output);
  words << "-o" << qt_path(output);
  for (QString& word : words) word = shell_word(word);
  return words.join(' ');
}

QString self_check_text(const std::optional<Recipe>& recipe) {
  if (!recipe) return {};
  if (recipe->self_check == "untested")
    return "Self-check: too few opposite rays to test the geometry.";
  return recipe->self_check == "ok" ? "Self-check: ok." : "";
}

}  // namespace feldspar
