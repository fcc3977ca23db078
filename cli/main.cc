#include "cli/commands.h"
#include "validate/subjects/registry.h"

int main(int argc, char** argv) { return shrike::cli::Main(argc, argv, shrike::validate::AllSubjects()); }
