#pragma once

#include <condition_variable>
#include <deque>
#include <filesystem>
#include <mutex>
#include <nlohmann/json_fwd.hpp>
#include <thread>

#include "recon/base/error.h"
#include "recon/cluster/link.h"
#include "recon/options/options.h"

namespace feldspar {

/// The processes that make one volume: a leader, which is rank 0, and its followers. A thread
/// passes their messages and listens for signs of life, so that a fault anywhere stops them all.
class Team {
 public:
  /// Null for a process that works alone: one that no launcher started, or whose fellow ranks have
  /// other outputs. A rank that is silent for `timeout_s` counts as lost.
  static std::unique_ptr<Team> join(const std::filesystem::path& output, double timeout_s);

  Team(std::unique_ptr<Link> link, std::vector<std::string> hosts, double timeout_s);

  bool leads() const { return rank_ == 0; }
  int size() const { return static_cast<int>(hosts_.size()); }
  /// Such as "Rank 2 on node17".
  std::string name_of(int rank) const;
  /// Where nothing else is asked for, ranks on one computer divide its cards, cores and memory.
  Options share_of(Options options) const;

  void send(int to, const nlohmann::json& message);
  /// Waits for a message, and returns its sender. Throws the team's failure, or on `stop`.
  int receive(nlohmann::json& message, const std::stop_token& stop = {});

  /// Records the error, unless one is known already, and stops this rank's work.
  void fail(const Error& error);
  std::optional<Error> failure() const;
  std::stop_token stop_token() const { return stop_.get_token(); }

  /// The last call. The leader tells all how the run has ended; a follower reports its failure, and
  /// waits to be told. After that a follower's failure has no message if the leader has the cause.
  void part();

 private:
  struct Peer {
    double silence_s = 0;
    bool gone = false;
  };

  void carry_messages(const std::stop_token& stop);
  void take_in(const Packet& packet);
  void watch_peers(double elapsed_s);
  void lose(int rank, const Error& error);

  std::unique_ptr<Link> link_;
  int rank_;
  std::vector<std::string> hosts_;
  double timeout_s_;
  std::stop_source stop_;

  mutable std::recursive_mutex mutex_;
  std::condition_variable_any changed_;
  std::vector<Peer> peers_;  ///< By rank. A follower watches the leader alone.
  std::deque<Packet> inbox_;
  std::deque<std::pair<int, std::string>> outbox_;
  std::optional<Error> failure_;
  bool parting_ = false;
  bool rank_lost_ = false;
  std::jthread carrier_;
};

}  // namespace feldspar
