# A program of its own, since it starts itself, and since tests/windows/cross builds it for Windows.
feldspar_test(seam)
