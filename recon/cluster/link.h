#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace feldspar {

struct Packet {
  int from = 0;
  std::string text;
};

/// Carries text between the processes of a job, in order. For one thread at a time.
class Link {
 public:
  virtual ~Link() = default;

  virtual int rank() const = 0;
  virtual int size() const = 0;
  virtual std::string host() = 0;
  /// Every rank's text, which may have 255 bytes. All ranks must call it.
  virtual std::vector<std::string> gather(const std::string& text) = 0;

  /// Neither waits, since the other end may be dead.
  virtual void send(int to, std::string text) = 0;
  virtual std::optional<Packet> receive() = 0;

  /// Waits for all ranks to do the same. To end without it tells the launcher of a fault.
  virtual void close() = 0;
};

/// Whether a rank has started this process, as a script does. Its commands may each have work of
/// their own, and only one of them could join the job.
bool started_by_a_rank();

/// Null unless this process belongs to a job of several ranks.
std::unique_ptr<Link> open_mpi_link();

}  // namespace feldspar
