// Any MPI with MPICH's binary interface will do: MPICH, Intel MPI, MVAPICH or Cray MPI.

#define MPICH_SKIP_MPICXX
#include <fmt/ranges.h>
#include <mpi.h>
#include <unistd.h>

#include <array>
#include <cstdlib>
#include <fstream>
#include <list>

#include "recon/base/os/file.h"
#include "recon/base/os/system.h"
#include "recon/base/text.h"
#include "recon/cluster/link.h"

namespace feldspar {
namespace {

// The second is Debian's and Ubuntu's name for it.
constexpr std::array library_names{"libmpi.so.12", "libmpich.so.12"};
constexpr const char* remedy =
    "Use the mpirun of MPICH, such as conda-forge's; or give --no-mpi for ranks that work alone.";

std::string_view variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

/// The launcher's own library is the one that speaks its protocol.
void* load_mpi() {
  std::vector<std::filesystem::path> places;
  for (const std::string_view folder : split(variable("PATH"), ":")) {
    std::error_code unreadable;
    if (!std::filesystem::exists(to_path(folder) / "mpiexec", unreadable)) continue;
    for (const char* below : {"../lib", "../lib64", "../lib/x86_64-linux-gnu"}) {
      places.push_back(to_path(folder) / below);
    }
    break;
  }
  places.emplace_back();  // Wherever the system looks.
  for (const std::filesystem::path& place : places) {
    for (const char* name : library_names) {
      if (void* library = open_library(path_text(place / name))) return library;
    }
  }
  throw machine_error(
      fmt::format("MPI's library, {}, was not found.", fmt::join(library_names, " or ")), remedy);
}

class MpiLink final : public Link {
 public:
  explicit MpiLink(int launched) {
    int threading = 0;
    check(init_thread_(nullptr, nullptr, MPI_THREAD_SERIALIZED, &threading));
    check(set_errhandler_(MPI_COMM_WORLD, MPI_ERRORS_RETURN));
    check(comm_rank_(MPI_COMM_WORLD, &rank_));
    check(comm_size_(MPI_COMM_WORLD, &size_));
    if (size_ != launched) {
      throw machine_error(
          fmt::format("{} ranks were launched, but MPI's library sees {}.", launched, size_),
          remedy);
    }
  }

  int rank() const override { return rank_; }
  int size() const override { return size_; }

  std::string host() override {
    // Longer than in any MPI, whose limits differ.
    std::array<char, 1024> name{};
    int length = 0;
    check(processor_name_(name.data(), &length));
    return name.data();
  }

  std::vector<std::string> gather(const std::string& text) override {
    constexpr std::size_t room = 256;
    std::string own = text.substr(0, room - 1);
    own.resize(room);
    std::string all(room * size_, '\0');
    check(allgather_(own.data(), room, MPI_BYTE, all.data(), room, MPI_BYTE, MPI_COMM_WORLD));
    std::vector<std::string> texts(size_);
    for (int rank = 0; rank < size_; ++rank) texts[rank] = &all[room * rank];
    return texts;
  }

  void send(int to, std::string text) override {
    Sending& sending = sendings_.emplace_back(std::move(text));
    check(isend_(sending.text.data(), static_cast<int>(sending.text.size()), MPI_BYTE, to, tag,
                 MPI_COMM_WORLD, &sending.request));
  }

  std::optional<Packet> receive() override {
    forget_sent();
    int arrived = 0;
    MPI_Status status{};
    check(iprobe_(MPI_ANY_SOURCE, tag, MPI_COMM_WORLD, &arrived, &status));
    if (arrived == 0) return std::nullopt;
    int bytes = 0;
    check(get_count_(&status, MPI_BYTE, &bytes));
    Packet packet{status.MPI_SOURCE, std::string(bytes, '\0')};
    check(recv_(packet.text.data(), bytes, MPI_BYTE, packet.from, tag, MPI_COMM_WORLD, &status));
    return packet;
  }

  void close() override {
    while (!sendings_.empty()) forget_sent();
    check(finalize_());
  }

 private:
  struct Sending {
    std::string text;
    MPI_Request request = MPI_REQUEST_NULL;
  };

  static constexpr int tag = 0;

  static void check(int status) {
    if (status == MPI_SUCCESS) return;
    throw machine_error(fmt::format("MPI failed with error {}; a rank may have been lost.", status),
                        "Check the computers and their network.");
  }

  void forget_sent() {
    sendings_.remove_if([this](Sending& sending) {
      int sent = 0;
      MPI_Status status{};
      check(test_(&sending.request, &sent, &status));
      return sent != 0;
    });
  }

  template <typename Function>
  Function* find(const char* name) const {
    void* symbol = find_symbol(library_, name);
    if (symbol == nullptr)
      throw machine_error(fmt::format("MPI's library has no {}.", name), remedy);
    return reinterpret_cast<Function*>(symbol);
  }

  void* library_ = load_mpi();
#define FELDSPAR_MPI(member, name) decltype(name)* member = find<decltype(name)>(#name)  // NOLINT
  FELDSPAR_MPI(init_thread_, MPI_Init_thread);
  FELDSPAR_MPI(set_errhandler_, MPI_Comm_set_errhandler);
  FELDSPAR_MPI(comm_rank_, MPI_Comm_rank);
  FELDSPAR_MPI(comm_size_, MPI_Comm_size);
  FELDSPAR_MPI(processor_name_, MPI_Get_processor_name);
  FELDSPAR_MPI(allgather_, MPI_Allgather);
  FELDSPAR_MPI(isend_, MPI_Isend);
  FELDSPAR_MPI(test_, MPI_Test);
  FELDSPAR_MPI(iprobe_, MPI_Iprobe);
  FELDSPAR_MPI(get_count_, MPI_Get_count);
  FELDSPAR_MPI(recv_, MPI_Recv);
  FELDSPAR_MPI(finalize_, MPI_Finalize);
#undef FELDSPAR_MPI
  int rank_ = 0;
  int size_ = 0;
  std::list<Sending> sendings_;
};

}  // namespace

bool started_by_a_rank() {
  std::ifstream parents(fmt::format("/proc/{}/environ", ::getppid()));
  for (std::string entry; std::getline(parents, entry, '\0');) {
    if (entry.starts_with("PMI_RANK=") || entry.starts_with("OMPI_COMM_WORLD_RANK=")) {
      // Slurm starts MPICH's own helpers as ranks of another job.
      std::getline(std::ifstream(fmt::format("/proc/{}/comm", ::getppid())), entry);
      return entry != "hydra_pmi_proxy";
    }
  }
  return false;
}

std::unique_ptr<Link> open_mpi_link() {
  // The second is Open MPI's, whose ranks would otherwise fight over the output without a reason.
  for (const char* name : {"PMI_SIZE", "OMPI_COMM_WORLD_SIZE"}) {
    const double launched = parse_number(variable(name)).value_or(1);
    if (launched > 1) return std::make_unique<MpiLink>(static_cast<int>(launched));
  }
  return nullptr;
}

}  // namespace feldspar
