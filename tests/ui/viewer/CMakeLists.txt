feldspar_window_test(viewer feldspar::viewer)
