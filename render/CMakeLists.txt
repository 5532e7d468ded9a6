find_package(VTK 9.7 REQUIRED COMPONENTS
  CommonCore CommonDataModel FiltersCore ImagingCore ImagingGeneral RenderingCore RenderingOpenGL2
  RenderingVolume RenderingVolumeOpenGL2)
find_package(PkgConfig REQUIRED)
pkg_check_modules(movies REQUIRED IMPORTED_TARGET libavcodec libavformat libavutil libswscale)

feldspar_library(render USES io)
target_link_libraries(feldspar_render PRIVATE ${VTK_LIBRARIES} PkgConfig::movies)
vtk_module_autoinit(TARGETS feldspar_render MODULES ${VTK_LIBRARIES})
