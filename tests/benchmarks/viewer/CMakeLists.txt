feldspar_benchmark(viewer_benchmark feldspar::viewer)
feldspar_benchmark(turning_benchmark feldspar::viewer)
