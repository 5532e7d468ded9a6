#include "recon/cluster/team.h"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "recon/base/os/control_groups.h"
#include "recon/base/os/file.h"
#include "recon/base/os/host.h"
#include "recon/base/os/system.h"
#include "recon/base/recorder.h"
#include "recon/cuda/device/card_choice.h"
#include "recon/volume/run_identity.h"

namespace feldspar {
namespace {

using nlohmann::json;

// MPI's own waiting calls spin, and would take a core from the reconstruction.
constexpr std::chrono::milliseconds poll_interval{2};

std::string text_of(const json& message) {
  return message.dump(-1, ' ', false, json::error_handler_t::replace);
}

}  // namespace

std::unique_ptr<Team> Team::join(const std::filesystem::path& output, double timeout_s) {
  std::unique_ptr<Link> link = open_mpi_link();
  if (!link) return nullptr;
  const std::vector<std::string> outputs =
      link->gather(digest_of(path_text(std::filesystem::absolute(output))));
  if (std::ranges::count(outputs, outputs.front()) < link->size()) {
    link->close();
    return nullptr;
  }
  std::vector<std::string> hosts = link->gather(link->host());
  return std::make_unique<Team>(std::move(link), std::move(hosts), timeout_s);
}

Team::Team(std::unique_ptr<Link> link, std::vector<std::string> hosts, double timeout_s)
    : link_(std::move(link)),
      rank_(link_->rank()),
      hosts_(std::move(hosts)),
      timeout_s_(timeout_s),
      peers_(leads() ? size() : 1) {
  if (leads()) peers_[0].gone = true;
  carrier_ = std::jthread([this](const std::stop_token& stop) { carry_messages(stop); });
}

std::string Team::name_of(int rank) const {
  return fmt::format("Rank {} on {}", rank, hosts_[rank]);
}

Options Team::share_of(Options options) const {
  const std::int64_t here = std::ranges::count(hosts_, hosts_[rank_]);
  const std::int64_t place = std::count(hosts_.begin(), hosts_.begin() + rank_, hosts_[rank_]);
  // Not hardware_threads(): the launcher may have bound this rank to its share already.
  const std::int64_t processors =
      std::min<std::int64_t>(online_processors(), group_limits().processors);
  if (!options.threads) options.threads = std::max<std::int64_t>(1, processors / here);
  if (!options.memory_limit_bytes) options.memory_limit_bytes = available_host_bytes() / 2 / here;
  if (options.devices.empty() && options.backend != BackendChoice::cpu) {
    std::vector<CudaDevice> cards = usable_cards(cuda_status());
    std::ranges::stable_sort(cards, std::greater{}, &CudaDevice::updates_per_s);
    if (!cards.empty()) options.devices = std::to_string(cards[place % std::ssize(cards)].index);
  }
  return options;
}

void Team::send(int to, const json& message) {
  std::string text = text_of(message);
  const std::scoped_lock lock(mutex_);
  if (!peers_[to].gone) outbox_.emplace_back(to, std::move(text));
}

int Team::receive(json& message, const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, stop, [this] { return failure_ || !inbox_.empty(); });
  if (failure_) throw Error(*failure_);
  throw_if_stopped(stop);
  const Packet packet = std::move(inbox_.front());
  inbox_.pop_front();
  message = json::parse(packet.text);
  return packet.from;
}

void Team::fail(const Error& error) {
  const std::scoped_lock lock(mutex_);
  if (!failure_) failure_ = error;
  stop_.request_stop();
  changed_.notify_all();
}

std::optional<Error> Team::failure() const {
  const std::scoped_lock lock(mutex_);
  return failure_;
}

void Team::part() {
  std::unique_lock lock(mutex_);
  if (leads()) {
    parting_ = true;
    const json end{{"end", failure_ ? json(failure_->kind()) : json()}, {"lost", rank_lost_}};
    for (int rank = 1; rank < size(); ++rank) send(rank, end);
  } else if (failure_) {
    send(0, {{"failed", failure_->kind()},
             {"message", failure_->what()},
             {"remedy", failure_->remedy()}});
  }
  changed_.wait(lock,
                [this] { return std::ranges::all_of(peers_, &Peer::gone) && outbox_.empty(); });
  lock.unlock();
  carrier_ = {};
  if (!rank_lost_) link_->close();
}

void Team::lose(int rank, const Error& error) {
  peers_[rank].gone = true;
  rank_lost_ = true;
  fail(error);
}

/// "end" and "bye" are the last messages each way, so none is in flight when the link closes.
void Team::take_in(const Packet& packet) {
  Peer& peer = peers_[packet.from];
  peer.silence_s = 0;
  if (packet.text.empty()) return;
  const json message = json::parse(packet.text);
  if (message.contains("failed")) {
    const auto kind = message.at("failed").get<ErrorKind>();
    const auto cause = message.at("message").get<std::string>();
    fail({kind, kind == ErrorKind::interrupted ? cause : name_of(packet.from) + ": " + cause,
          message.at("remedy").get<std::string>()});
  } else if (message.contains("end")) {
    failure_.reset();
    if (!message.at("end").is_null()) fail({message.at("end").get<ErrorKind>(), "", ""});
    rank_lost_ = message.at("lost").get<bool>();
    send(0, {{"bye", true}});
    peer.gone = parting_ = true;
  } else if (message.contains("bye")) {
    peer.gone = true;
  } else {
    inbox_.push_back(packet);
  }
}

void Team::watch_peers(double elapsed_s) {
  for (int rank = 0; rank < std::ssize(peers_); ++rank) {
    Peer& peer = peers_[rank];
    // Time that this process has spent suspended is not held against the others.
    peer.silence_s += std::min(elapsed_s, 0.1);
    if (peer.gone || peer.silence_s < timeout_s_) continue;
    lose(rank, machine_error(fmt::format("{} is lost: it has been silent for {:g} s.",
                                         name_of(rank), timeout_s_),
                             "Check that computer and its network, or raise --rank-timeout."));
  }
}

void Team::carry_messages(const std::stop_token& stop) {
  double last_s = now_s();
  double last_sign_s = last_s;
  for (; !stop.stop_requested(); std::this_thread::sleep_for(poll_interval)) {
    const std::scoped_lock lock(mutex_);
    const double now = now_s();
    try {
      if (now - last_sign_s > timeout_s_ / 8 && !parting_) {
        last_sign_s = now;
        for (int rank = 0; rank < std::ssize(peers_); ++rank) {
          if (!peers_[rank].gone) outbox_.emplace_back(rank, "");
        }
      }
      for (; !outbox_.empty(); outbox_.pop_front()) {
        link_->send(outbox_.front().first, std::move(outbox_.front().second));
      }
      while (const std::optional<Packet> packet = link_->receive()) take_in(*packet);
      watch_peers(now - std::exchange(last_s, now));
    } catch (const std::exception& error) {
      outbox_.clear();
      for (int rank = 0; rank < std::ssize(peers_); ++rank) {
        lose(rank, machine_error(error.what(), "Check the computers and their network."));
      }
    }
    changed_.notify_all();
  }
}

}  // namespace feldspar
