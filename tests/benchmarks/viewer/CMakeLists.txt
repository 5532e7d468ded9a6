feldspar_benchmark(viewer_benchmark feldspar::viewer)
