// Stands in for mpi_link.cpp where there is no mpi.h.

#include "recon/cluster/link.h"

namespace feldspar {

bool started_by_a_rank() { return false; }

std::unique_ptr<Link> open_mpi_link() { return nullptr; }

}  // namespace feldspar
