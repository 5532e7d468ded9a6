#pragma once

#include <vtkAOSDataArrayTemplate.h>
#include <vtkImageData.h>
#include <vtkNew.h>
#include <vtkPointData.h>
#include <vtkSmartPointer.h>
#include <vtkTypeTraits.h>

#include "recon/geometry/grid.h"

namespace feldspar {

/// An image with unit spacing on values that must outlive it, and that nothing may write to.
template <typename Value>
vtkSmartPointer<vtkImageData> borrowed_image(const Value* values, const Index3& size) {
  const auto array =
      vtk::TakeSmartPointer(vtkDataArray::CreateDataArray(vtkTypeTraits<Value>::VTKTypeID()));
  vtkAOSDataArrayTemplate<Value>::FastDownCast(array)->SetArray(
      const_cast<Value*>(values), Box{.size = size}.voxels(), /*save=*/1);
  auto image = vtkSmartPointer<vtkImageData>::New();
  image->SetDimensions(size[0], size[1], size[2]);
  image->GetPointData()->SetScalars(array);
  return image;
}

/// Runs a filter on the calling thread, since the program has a pool of its own.
template <typename Value, typename Filter>
const Value* output_of(Filter& filter) {
  filter->SetEnableSMP(false);
  filter->SetNumberOfThreads(1);
  filter->Update();
  return static_cast<const Value*>(filter->GetOutput()->GetScalarPointer());
}

}  // namespace feldspar
