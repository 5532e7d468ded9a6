#pragma once

#include <stop_token>

#include "recon/preprocess/survey.h"

namespace feldspar {

/// Adds to the job's notes what the survey shows to be wrong, and tells it how far the object
/// reaches. Reads no pixels.
void note_scan_faults(Job& job, const Survey& survey);

/// A warning if the step between views is over `slack` times that which the voxels need.
std::optional<Note> few_views_note(const Job& job, double slack);

/// Looks at every view that the job uses.
Notes view_warnings(const Job& job, const std::stop_token& stop);

struct SurveyedJob {
  Job job;
  Survey survey;
};

/// The job with the notes that a run would have, but with no alignment and no corrections.
SurveyedJob surveyed_job(const Scan& scan, const Options& options,
                         const std::stop_token& stop = {});

}  // namespace feldspar
