#pragma once

#include <string>

#include "extract/source/s3/credentials.h"

namespace windrow::extract::s3 {

/// Runs the command of a profile's credential_process, without a shell. Throws Error, which quotes neither
/// the command's arguments nor its output: both may hold secrets.
Credentials run_credential_process(const std::string& command);

}  // namespace windrow::extract::s3
