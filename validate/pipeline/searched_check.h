// Checks a bare shader on the cases that the search for inputs chooses. Each specialization is a job of its own.
#pragma once

#include "validate/pipeline/pipeline.h"

namespace shrike::validate {

// Whether the job is a bare shader, and the options ask for a search.
bool IsSearched(const Job& job, const CheckOptions& options);

// `seeded` has taken the job through all its subjects. Gives the report on its cases and the further ones together.
Report SearchFurther(const Job& job, const CheckOptions& options, const Pipeline& seeded);

// For a shader that seeded cases do not suit, because the user steers or because it must be specialized first.
Report CheckSteered(const Job& job, const CheckOptions& options);

}  // namespace shrike::validate
