#include "recon/diagnostics/findings/diagnose.h"

#include <algorithm>

#include "recon/diagnostics/findings/rules.h"

namespace feldspar {
namespace {

void add(Findings& findings, const rules::Verdict& verdict) {
  if (verdict) findings.push_back(*verdict);
}

Findings ranked(Findings findings) {
  std::ranges::stable_sort(findings, std::greater{}, [](const Finding& finding) {
    return std::pair(finding.severity, finding.lost_s);
  });
  return findings;
}

void add_gpu_findings(Findings& findings, const rules::Run& run, const GpuReport& gpu) {
  const double compiling_s = run.shares.of(Stage::kernel_load) + run.shares.of(Stage::fft_plans);
  add(findings, rules::jit(run.report.machine, compiling_s));
  add(findings, rules::gpu_shared(run));
  add(findings, rules::idle_gpus(run));
  add(findings, rules::throttling(gpu, run.under_load, run.shares.of(StageKind::compute)));
  add(findings, rules::narrow_pcie(run));
  add(findings, rules::pageable_memory(run.report.machine));
  add(findings, rules::gpu_memory_spill(run));
}

}  // namespace

Findings diagnose(const RunReport& report) {
  const rules::Run run(report);
  Findings findings;
  for (const auto rule : {rules::cpu_fallback, rules::too_many_slabs, rules::few_threads,
                          rules::cpu_shared, rules::slow_input, rules::slow_output}) {
    add(findings, rule(run));
  }
  add(findings, rules::swapping(run));
  if (const GpuReport* gpu = report.gpu()) add_gpu_findings(findings, run, *gpu);
  double explained_s = 0;
  for (const Finding& finding : findings) explained_s += finding.lost_s;
  add(findings, rules::slowdown(run, explained_s));
  // Every run of the job has these, so they explain no slowdown.
  for (const auto rule : {rules::long_estimates, rules::long_filters}) add(findings, rule(run));
  if (std::ranges::count(findings, "jit", &Finding::id) == 0) add(findings, rules::start_up(run));
  return ranked(std::move(findings));
}

Findings diagnose(const Machine& machine, const std::vector<GpuSensors>& under_load,
                  std::optional<double> upload_bytes_per_s) {
  Findings findings;
  add(findings, rules::cuda_unusable(machine));
  if (machine.cuda.state == CudaState::usable && !machine.gpus.empty()) {
    const GpuReport& gpu = machine.gpus.front();
    add(findings, rules::gpu_shared(gpu));
    add(findings, rules::throttling(gpu, under_load, 0));
    if (upload_bytes_per_s)
      add(findings, rules::narrow_pcie(machine, under_load, *upload_bytes_per_s));
    add(findings, rules::pageable_memory(machine));
    add(findings, rules::jit(machine, 0));
  }
  add(findings, rules::swapping(machine.memory));
  add(findings, rules::poor_opengl(machine));
  return ranked(std::move(findings));
}

}  // namespace feldspar
