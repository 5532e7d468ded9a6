# libfeldspar: the public interface over the engine. Once installed it is feldspar::recon.
include(CMakePackageConfigHelpers)

file(GLOB sources CONFIGURE_DEPENDS *.cpp *.h include/feldspar/*.h)
add_library(feldspar_shared SHARED ${sources})
target_include_directories(feldspar_shared PUBLIC
  "$<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>" $<INSTALL_INTERFACE:include>)
target_compile_features(feldspar_shared INTERFACE cxx_std_20)
target_link_libraries(feldspar_shared PRIVATE feldspar::analysis feldspar::run)
set_target_properties(feldspar_shared PROPERTIES
  OUTPUT_NAME feldspar
  EXPORT_NAME recon
  UNITY_BUILD ${FELDSPAR_BATCHES}
  SOVERSION 1
  DEFINE_SYMBOL FELDSPAR_BUILDING_LIBRARY
  CXX_VISIBILITY_PRESET hidden
  INSTALL_RPATH $ORIGIN)
if(NOT WIN32)
  set(exports "${CMAKE_CURRENT_SOURCE_DIR}/exports.map")
  target_link_options(feldspar_shared PRIVATE "LINKER:--version-script=${exports}")
  set_target_properties(feldspar_shared PROPERTIES LINK_DEPENDS "${exports}")
  # The library may need a newer C++ runtime than the user's compiler has, and brings it along.
  target_link_options(feldspar_shared INTERFACE LINKER:--allow-shlib-undefined)
endif()

install(TARGETS feldspar_shared EXPORT Feldspar
  LIBRARY DESTINATION lib COMPONENT library
  ARCHIVE DESTINATION lib COMPONENT library
  RUNTIME DESTINATION bin COMPONENT library)
install(DIRECTORY include/feldspar DESTINATION include COMPONENT library)
install(DIRECTORY "${PROJECT_SOURCE_DIR}/examples" DESTINATION share/feldspar COMPONENT library)
install(EXPORT Feldspar FILE FeldsparConfig.cmake NAMESPACE feldspar::
  DESTINATION lib/cmake/Feldspar COMPONENT library)
write_basic_package_version_file(FeldsparConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES "${CMAKE_CURRENT_BINARY_DIR}/FeldsparConfigVersion.cmake"
  DESTINATION lib/cmake/Feldspar COMPONENT library)
