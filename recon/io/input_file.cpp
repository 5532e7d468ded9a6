#include "recon/io/input_file.h"

#include <iconv.h>
#include <utf8.h>

#include <algorithm>

#include "recon/base/size_limits.h"
#include "recon/base/text.h"

namespace feldspar {
namespace {

/// Room for the geometry of max_views views.
constexpr std::int64_t max_text_bytes = 128 << 20;

thread_local TextFilesRead* text_files_read = nullptr;

std::vector<fs::path> entries_in(const fs::path& folder, bool folders) {
  std::vector<fs::path> found;
  std::error_code error;
  for (fs::directory_iterator entry(folder, error), end; !error && entry != end;
       entry.increment(error)) {
    std::error_code ignored;
    const bool wanted = folders ? entry->is_directory(ignored) : entry->is_regular_file(ignored);
    if (wanted && !path_text(entry->path().filename()).starts_with('.')) {
      found.push_back(entry->path());
    }
  }
  if (error) {
    throw bad_file(folder, fmt::format("cannot be listed: {}", error.message()),
                   "Check the name, and that you may read the folder.");
  }
  std::ranges::sort(found);
  return found;
}

std::string to_utf8(std::string bytes, const char* encoding) {
  std::string text(3 * bytes.size(), '\0');
  char* in = bytes.data();
  char* out = text.data();
  std::size_t in_left = bytes.size();
  std::size_t out_left = text.size();
  iconv_t converter = iconv_open("UTF-8//IGNORE", encoding);
  iconv(converter, &in, &in_left, &out, &out_left);
  iconv_close(converter);

  text.resize(text.size() - out_left);
  return text;
}

}  // namespace

Error bad_file(const fs::path& path, std::string_view problem, std::string remedy) {
  return input_error(fmt::format("{} {}.", path_text(path), problem), std::move(remedy));
}

Error damaged_file(const fs::path& path, std::string_view cause) {
  return bad_file(path, fmt::format("is damaged or truncated: {}", cause),
                  "Copy the file again from its source.");
}

void require_bytes(const fs::path& path, std::int64_t size, std::int64_t needed) {
  if (size >= needed) return;
  throw bad_file(path, fmt::format("is truncated: it has {} bytes and needs {}", size, needed),
                 "Copy the file again from its source.");
}

std::string lower_name(const fs::path& path) { return lower_case(path_text(path.filename())); }

std::string lower_extension(const fs::path& path) {
  if (lower_name(path).ends_with(".nii.gz")) return ".nii.gz";
  return lower_case(path_text(path.extension()));
}

fs::path folder_of(const fs::path& path) {
  return path.has_parent_path() ? path.parent_path() : ".";
}

fs::path without_final_slash(const fs::path& path) {
  return path.has_filename() ? path : path.parent_path();
}

std::vector<fs::path> files_in(const fs::path& folder) { return entries_in(folder, false); }

std::vector<fs::path> folders_in(const fs::path& folder) { return entries_in(folder, true); }

fs::path find_entry(const fs::path& folder, std::string_view name) {
  const std::string wanted = lower_case(name);
  for (const bool folders : {false, true}) {
    for (const fs::path& entry : entries_in(folder, folders)) {
      if (lower_name(entry) == wanted) return entry;
    }
  }
  return {};
}

TextFilesRead::TextFilesRead() { text_files_read = this; }
TextFilesRead::~TextFilesRead() { text_files_read = nullptr; }

std::string read_text(const fs::path& path) {
  if (text_files_read != nullptr) text_files_read->names.push_back(path_text(path));
  const File file = File::open(path);
  if (file.size() > max_text_bytes) {
    throw bad_file(
        path,
        fmt::format("is larger than the {} that a text file may have", bytes_text(max_text_bytes)),
        "Check that this is the file you meant.");
  }
  const std::string bytes = file.read_up_to(0, max_text_bytes);
  const bool utf16 = bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF");
  // Scanner PCs write their code page. Keys and numbers are ASCII in every one of them.
  const char* encoding = utf16 ? "UTF-16" : utf8::is_valid(bytes) ? "UTF-8" : "CP1252";
  return to_utf8(bytes.substr(utf8::starts_with_bom(bytes) ? 3 : 0), encoding);
}

std::string shallow(const fs::path& path, std::string text) {
  int brackets = 0, dots = 0;
  char quote = 0;  // A comment counts as quoted by #.
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char letter = text[at];
    if (quote != 0) {
      if (letter == '\\' && quote == '"') ++at;
      if (letter == '\n' || (letter == quote && quote != '#')) quote = 0;
    } else if (letter == '"' || letter == '\'' || letter == '#') {
      quote = letter;
    } else {
      brackets += int{letter == '[' || letter == '{'} - int{letter == ']' || letter == '}'};
      dots += int{letter == '.'};
    }
    if (quote == 0 && (letter == ',' || letter == '\n')) dots = 0;
    if (brackets + dots > max_nesting) {
      throw bad_file(path,
                     fmt::format("nests its tables or lists more than {} deep, which is the limit",
                                 max_nesting),
                     "Check that this is the file you meant.");
    }
  }
  return text;
}

}  // namespace feldspar
