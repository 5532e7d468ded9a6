feldspar_test(align feldspar::diagnostics)
