#include <windows.h>

#include <system_error>

#include "recon/base/os/file.h"
#include "recon/base/os/system.h"

namespace feldspar {
namespace {

/// A program gets one line, and splits it again by the rules of CommandLineToArgvW().
std::wstring in_quotes(const std::wstring& argument) {
  std::wstring result = L"\"";
  std::size_t backslashes = 0;
  for (const wchar_t letter : argument) {
    if (letter == L'"') result.append(backslashes + 1, L'\\');
    backslashes = letter == L'\\' ? backslashes + 1 : 0;
    result += letter;
  }
  return result.append(backslashes, L'\\') + L'"';
}

std::wstring this_program() {
  constexpr DWORD longest_path = 32'768;
  std::wstring path(longest_path, L'\0');
  path.resize(GetModuleFileNameW(nullptr, path.data(), longest_path));
  return path;
}

}  // namespace

int run_this_program(std::vector<std::string> arguments) {
  std::wstring line = L"feldspar";
  for (const std::string& argument : arguments) line += L' ' + in_quotes(to_path(argument));

  STARTUPINFOW start{.cb = sizeof(start)};
  PROCESS_INFORMATION child{};
  if (!CreateProcessW(this_program().c_str(), line.data(), nullptr, nullptr, TRUE, 0, nullptr,
                      nullptr, &start, &child)) {
    const std::string cause = std::system_category().message(static_cast<int>(GetLastError()));
    throw machine_error("Feldspar could not start a second process: " + cause,
                        "Close other programs and try again.");
  }
  WaitForSingleObject(child.hProcess, INFINITE);
  auto status = static_cast<DWORD>(-1);
  GetExitCodeProcess(child.hProcess, &status);
  CloseHandle(child.hThread);
  CloseHandle(child.hProcess);
  return static_cast<int>(status);
}

}  // namespace feldspar
