feldspar_test(search feldspar::engine)
