// The shape of a generated launch, and its tables of stage records.
#pragma once

#include "oracle/inputs/builder.h"

namespace shrike::oracle {

// Sets the counts of workgroups, invocations and vertices, and adds the output tables and the print log.
void ShapeLaunch(CaseBuilder& builder);

// Adds the input tables of a launch that has its shape.
void AddStageInputs(CaseBuilder& builder);

// A zeroed table whose records reach the end of the last field.
RecordTable AddRecordTable(CaseBuilder& builder, uint64_t records, std::span<const DataField> fields);

}  // namespace shrike::oracle
