feldspar_benchmark(preview_benchmark feldspar::session)
feldspar_benchmark(window_benchmark feldspar::window)
feldspar_benchmark(memory_benchmark feldspar::window)
