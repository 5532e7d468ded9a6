feldspar_benchmark(viewer_benchmark feldspar::ui_viewer)
