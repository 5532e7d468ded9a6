find_package(VTK 9.7 REQUIRED COMPONENTS
  CommonCore CommonDataModel FiltersCore RenderingCore RenderingOpenGL2 RenderingVolume
  RenderingVolumeOpenGL2)

feldspar_library(render USES volume)
target_link_libraries(feldspar_render PRIVATE ${VTK_LIBRARIES})
vtk_module_autoinit(TARGETS feldspar_render MODULES ${VTK_LIBRARIES})
