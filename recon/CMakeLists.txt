find_package(nlohmann_json REQUIRED GLOBAL)

# Each rests only on those before it.
foreach(folder base geometry options scan trajectories volume preprocess methods catalogue cpu cuda
    align io simulate engine diagnostics cluster analysis)
  add_subdirectory(${folder})
endforeach()
