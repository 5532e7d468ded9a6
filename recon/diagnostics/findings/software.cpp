#include <fmt/format.h>
#include <fmt/ranges.h>

#include "recon/diagnostics/findings/rules.h"
#include "recon/diagnostics/report/figures.h"

namespace feldspar::rules {
namespace {

std::string card_and_code(const Machine& machine) {
  std::string code = fmt::format("This program holds code for {}.",
                                 fmt::join(machine.cuda.compiled_architectures, ", "));
  if (machine.gpus.empty()) return code;
  const GpuReport& gpu = machine.gpus.front();
  return fmt::format("The {} has compute capability {}. {}", gpu.name, gpu.compute_capability,
                     code);
}

/// The cause, in words that suit a run and a machine report alike.
Finding why_no_cuda(const Machine& machine) {
  const CudaReport& cuda = machine.cuda;
  Finding finding{.id = "cpu-fallback",
                  .message = "The GPU cannot be used.",
                  .evidence = cuda.problem,
                  .remedy = cuda.remedy};
  if (cuda.state == CudaState::no_driver) {
    finding.id = "no-driver";
    finding.message = "No NVIDIA driver is installed.";
    finding.evidence =
        cuda.card_fitted
            ? "An NVIDIA card is fitted, but the CUDA driver library does not load."
            : "The CUDA driver library does not load, and no NVIDIA card is on the PCI bus.";
  } else if (cuda.state == CudaState::driver_too_old) {
    finding.id = "driver-too-old";
    finding.message = "The NVIDIA driver is too old for this program.";
    finding.evidence =
        fmt::format("Driver {} runs CUDA {}, and this program is built with CUDA {}.",
                    cuda.driver_release.value_or("of unknown release"),
                    cuda.driver_version.value_or("?"), cuda.runtime_version.value_or("?"));
  } else if (cuda.state == CudaState::no_code) {
    finding.id = "no-code";
    finding.message = "This program holds no code for this GPU.";
    finding.evidence = card_and_code(machine);
  }
  if (finding.remedy.empty())
    finding.remedy = "`feldspar doctor` says more about the GPU and its driver.";
  // A computer without an NVIDIA card is sound, and loses nothing.
  const bool nothing_to_use = cuda.state == CudaState::no_driver ||
                              cuda.state == CudaState::no_device ||
                              cuda.state == CudaState::not_built;
  if (nothing_to_use && !cuda.card_fitted) finding.severity = Gravity::info;
  return finding;
}

bool is_unusable(const CudaReport& cuda) {
  return cuda.state != CudaState::usable && cuda.state != CudaState::unknown;
}

}  // namespace

Verdict jit(const Machine& machine, double start_up_s) {
  if (machine.gpus.empty() || machine.gpus.front().code != "jit") return std::nullopt;
  const std::string cost = start_up_s > 0 ? fmt::format(" Loading kernels and FFT plans took {}.",
                                                        seconds_text(start_up_s))
                                          : "";
  return Finding{.id = "jit",
                 .message = "The driver has to compile the GPU code at start-up (JIT).",
                 .evidence = card_and_code(machine) + cost,
                 .remedy =
                     "Unset CUDA_FORCE_PTX_JIT if it is set. Otherwise use a release build, or "
                     "build with this card in CMAKE_CUDA_ARCHITECTURES.",
                 .lost_s = start_up_s};
}

Verdict cuda_unusable(const Machine& machine) {
  if (!is_unusable(machine.cuda)) return std::nullopt;
  Finding finding = why_no_cuda(machine);
  finding.message += " Reconstructions run on the CPU.";
  return finding;
}

Verdict cpu_fallback(const Run& run) {
  // Even a modest GPU computes twenty times as fast as the CPU beside it.
  constexpr double gpu_saving = 0.95;
  const Profile& profile = run.profile;
  const Machine& machine = run.report.machine;
  const bool refused =
      profile.backend.empty() && run.report.conditions.gpu_required && is_unusable(machine.cuda);
  if (profile.fallback_reason.empty() && !refused) return std::nullopt;
  Finding finding = why_no_cuda(machine);
  if (finding.evidence.empty()) finding.evidence = profile.fallback_reason;
  if (refused) {
    finding.severity = Gravity::error;
    return finding;
  }
  finding.message += " This run fell back to the CPU.";
  if (finding.severity == Gravity::warning)
    finding.lost_s = gpu_saving * run.shares.of(StageKind::compute);
  return finding;
}

Verdict poor_opengl(const Machine& machine) {
  if (!machine.opengl || (machine.opengl->usable && !machine.opengl->software)) return std::nullopt;
  const OpenGlReport& opengl = *machine.opengl;
  return Finding{
      .id = opengl.usable ? "software-opengl" : "no-opengl",
      .message =
          opengl.usable
              ? "The 3D view is drawn by the CPU, and will be slow. Reconstruction is not affected."
              : "The 3D view needs OpenGL 3.2, which this display lacks. Reconstruction is not "
                "affected.",
      .evidence = opengl.renderer.empty()
                      ? "No OpenGL context could be made."
                      : fmt::format("The OpenGL renderer is {}.", opengl.renderer),
      .remedy =
          "Install the graphics driver and work at the machine's own screen, or use a remote "
          "desktop that passes OpenGL on, such as VirtualGL."};
}

}  // namespace feldspar::rules
