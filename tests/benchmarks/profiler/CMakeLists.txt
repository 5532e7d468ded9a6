feldspar_benchmark(profiler_benchmark feldspar::profile feldspar::recon)
