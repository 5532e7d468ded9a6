#include "render/volume_scene.h"

#include <fmt/format.h>
#include <vtkCamera.h>
#include <vtkColorTransferFunction.h>
#include <vtkGenericOpenGLRenderWindow.h>
#include <vtkOpenGLGPUVolumeRayCastMapper.h>
#include <vtkPiecewiseFunction.h>
#include <vtkPlane.h>
#include <vtkRenderer.h>
#include <vtkUnsignedCharArray.h>
#include <vtkVolume.h>
#include <vtkVolumeInputHelper.h>
#include <vtkVolumeProperty.h>
#include <vtkVolumeTexture.h>
#include <vtk_glad.h>

#include <algorithm>

#include "recon/base/gpu_errors.h"
#include "recon/base/text.h"
#include "render/borrowed_image.h"
#include "render/surface_prop.h"

namespace feldspar {
namespace {

/// Borrows the levels, so `volume` must outlive the image.
vtkSmartPointer<vtkImageData> image_of(const ReducedVolume& volume) {
  const Grid& grid = volume.grid;
  const auto& [x, y, z] = grid.axes;
  auto image = borrowed_image(volume.levels.data(), grid.size);
  image->SetSpacing(grid.spacing.x, grid.spacing.y, grid.spacing.z);
  image->SetOrigin(grid.origin.x, grid.origin.y, grid.origin.z);
  image->SetDirectionMatrix(x.x, y.x, z.x, x.y, y.y, z.y, x.z, y.z, z.z);
  return image;
}

TransferFunction transfer_for(const SceneStyle& style, ValueRange window, ColourMap map) {
  if (style.mode != RenderMode::maximum) return style.transfer;
  constexpr int steps = 16;
  TransferFunction function;
  for (int step = 0; step <= steps; ++step) {
    const double part = 1.0 * step / steps;
    function.push_back({window.at(part), std::min(1.0, 4 * part), colour_at(map, part)});
  }
  return function;
}

}  // namespace

struct VolumeScene::Pipeline {
  std::shared_ptr<const ReducedVolume> data;
  vtkNew<vtkGenericOpenGLRenderWindow> window;
  vtkNew<vtkRenderer> renderer;
  vtkNew<vtkOpenGLGPUVolumeRayCastMapper> mapper;
  vtkNew<vtkVolumeProperty> property;
  vtkNew<vtkVolume> prop;
  vtkNew<SurfaceProp> surfaces;

  void set_transfer(const TransferFunction& function) const {
    vtkNew<vtkColorTransferFunction> colours;
    vtkNew<vtkPiecewiseFunction> opacities;
    for (const auto& [value, opacity, colour] : function) {
      colours->AddRGBPoint(data->level_of(value), colour.red, colour.green, colour.blue);
      opacities->AddPoint(data->level_of(value), opacity);
    }
    property->SetColor(colours);
    property->SetScalarOpacity(opacities);
  }

  void set_clip(std::span<const HalfSpace> kept) const {
    mapper->RemoveAllClippingPlanes();
    for (const auto& [point, inward] : kept) {
      vtkNew<vtkPlane> plane;
      plane->SetOrigin(point.x, point.y, point.z);
      plane->SetNormal(inward.x, inward.y, inward.z);
      mapper->AddClippingPlane(plane);
    }
  }

  void set_style(const Shot& shot) const {
    const SceneStyle& style = shot.style;
    const bool maximum = style.mode == RenderMode::maximum;
    const Vec3 spacing = data->grid.spacing;
    mapper->SetSampleDistance(shot.step_voxels * std::min({spacing.x, spacing.y, spacing.z}));
    mapper->SetBlendMode(maximum ? vtkVolumeMapper::MAXIMUM_INTENSITY_BLEND
                                 : vtkVolumeMapper::COMPOSITE_BLEND);
    property->SetScalarOpacityUnitDistance(length(bounds_of(data->grid).size()) / 100);
    property->SetShade(style.shaded && !maximum);
    set_transfer(transfer_for(style, shot.window, shot.colour_map));
    set_clip(shot.kept);
    prop->SetVisibility(style.mode != RenderMode::solid);
  }

  /// VTK draws nothing, and says nothing, if the driver refuses the texture.
  bool upload() const {
    window->OpenGLInit();
    while (glGetError() != GL_NO_ERROR) {
    }
    return mapper->PreLoadData(renderer, prop) && glGetError() == GL_NO_ERROR;
  }

  void set_camera(const Shot& shot) const {
    const auto& [focus, axes, field_mm] = shot.camera;
    const double distance_mm = camera_distance_mm(shot);
    const Vec3 eye = focus + distance_mm * axes.normal();
    vtkCamera& camera = *renderer->GetActiveCamera();
    camera.ParallelProjectionOn();
    camera.SetPosition(eye.x, eye.y, eye.z);
    camera.SetFocalPoint(focus.x, focus.y, focus.z);
    camera.SetViewUp(axes.up.x, axes.up.y, axes.up.z);
    camera.SetParallelScale(0.5 * field_mm * shot.rows / std::min(shot.columns, shot.rows));
    camera.SetClippingRange(0, 2 * distance_mm);
  }
};

VolumeScene::VolumeScene(GlLoader loader, void* context) : pipeline_(std::make_unique<Pipeline>()) {
  Pipeline& scene = *pipeline_;
  scene.window->SetOpenGLSymbolLoader(loader, context);
  scene.window->SetIsCurrent(true);
  scene.window->SetSupportsOpenGL(1);
  scene.window->SetOwnContext(false);
  scene.window->SetMultiSamples(0);
  scene.window->SetFrameBlitModeToNoBlit();
  scene.window->AddRenderer(scene.renderer);
  scene.mapper->AutoAdjustSampleDistancesOff();
  scene.mapper->UseJitteringOn();
  scene.property->SetInterpolationTypeToLinear();
  scene.property->SetAmbient(0.45);
  scene.property->SetDiffuse(0.65);
  scene.property->SetSpecular(0.2);
  scene.property->SetSpecularPower(25);
  scene.prop->SetMapper(scene.mapper);
  scene.prop->SetProperty(scene.property);
  scene.renderer->SetBackgroundAlpha(0);
  scene.renderer->AddVolume(scene.prop);
  scene.renderer->AddViewProp(scene.surfaces);
}

VolumeScene::~VolumeScene() {
  release();
  pipeline_->window->Finalize();
}

void VolumeScene::release() {
  Pipeline& scene = *pipeline_;
  if (!scene.data) return;
  scene.mapper->ReleaseGraphicsResources(scene.window);
  scene.surfaces->ReleaseGraphicsResources(scene.window);
  scene.mapper->RemoveAllInputs();
  scene.data.reset();
}

void VolumeScene::render(const Shot& shot, std::span<std::uint8_t> pixels) {
  Pipeline& scene = *pipeline_;
  const bool is_new = shot.volume != scene.data;
  if (is_new) {
    release();
    scene.data = shot.volume;
    scene.mapper->SetInputData(image_of(*scene.data));
  }
  scene.set_style(shot);
  scene.set_camera(shot);
  scene.window->SetSize(shot.columns, shot.rows);
  if (is_new && !scene.upload()) {
    release();
    throw GpuOutOfMemory(
        machine_error(fmt::format("The graphics card has no room for the 3D view's {}.",
                                  bytes_text(2 * shot.volume->grid.voxels())),
                      "Close other programs that use the card. The slices are not affected."));
  }
  scene.surfaces->show(
      shot, scene.mapper->AssembledInputs.at(0).Texture->GetCurrentBlock()->TextureObject);
  scene.window->Render();

  vtkNew<vtkUnsignedCharArray> borrowed;
  borrowed->SetNumberOfComponents(4);
  borrowed->SetArray(pixels.data(), pixels.size(), 1);
  scene.window->GetRGBACharPixelData(0, 0, shot.columns - 1, shot.rows - 1, 1, borrowed);
}

}  // namespace feldspar
