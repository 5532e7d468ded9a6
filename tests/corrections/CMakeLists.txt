feldspar_test(corrections feldspar::diagnostics)
