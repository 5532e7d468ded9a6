#pragma once

#include <filesystem>
#include <stop_token>
#include <string>

#include "recon/io/volumes/volume_source.h"
#include "recon/scan/projection_source.h"

// SHA-256, in hexadecimal.
namespace feldspar {

/// As sha256sum gives it.
std::string checksum(const std::filesystem::path& file, const std::stop_token& stop = {});
std::string checksum(std::span<const std::byte> bytes, const std::stop_token& stop = {});
/// Of the voxels as float32, x fastest.
std::string checksum(const VolumeSource& volume, const std::stop_token& stop = {});

/// Of the views' own checksums in order, each of its pixels as read. It survives renaming the files
/// and repacking them without loss.
std::string checksum(const ProjectionSource& source, const std::stop_token& stop = {});

}  // namespace feldspar
