feldspar_window_test(profiler_ui feldspar::pages)
